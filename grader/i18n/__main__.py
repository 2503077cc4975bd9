"""`python -m grader.i18n`, in a checkout: update our own catalogues, and list what they lack."""

import sys

from grader.i18n.extract import engine_texts
from grader.i18n.language import PACKAGE
from grader.i18n.update import update_catalogue


def main() -> int:
    texts = engine_texts(PACKAGE, PACKAGE.parent / "templates")
    lacking = False
    for path in sorted(PACKAGE.glob("locale/*.po")):
        progress = update_catalogue(path, path.stem, texts, templates=texts, keep_unused=False)
        faults = progress.untranslated + progress.mismatched
        print(f"{path}: {progress.total} texts, {len(faults)} to translate", *faults, sep="\n  ")
        lacking |= bool(faults)
    return int(lacking)


if __name__ == "__main__":
    sys.exit(main())
