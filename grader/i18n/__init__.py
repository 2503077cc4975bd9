"""The students' language, from ordinary gettext catalogues."""

from grader.i18n.language import Language, catalogue_path, locale_name

__all__ = ["Language", "catalogue_path", "locale_name"]
