from handouts import means, means_zip  # noqa: F401
