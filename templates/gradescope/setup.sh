#!/usr/bin/env bash
# Runs once, as root, when Gradescope builds the image.
set -euo pipefail
umask 022 # Student code runs as another user, who must be able to read Python and its libraries.
root="${GABARITO_ROOT:-}"
source="$root/autograder/source"
engine="$root/opt/gabarito"

if ! python3 -m pip --version || ! ldconfig -p | grep libseccomp; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y python3-pip libseccomp2
fi

# Gradescope itself needs the system's python3, which may be too old for us: ours goes beside it.
python3 -m pip install --target "$engine/tools" uv
export UV_PYTHON_INSTALL_DIR="$engine/python" UV_NO_CACHE=1
"$engine/tools/bin/uv" venv --python {{ python }} "$engine/venv"
"$engine/tools/bin/uv" pip install --python "$engine/venv" --compile-bytecode \
  "$source"/gabarito-*.whl --requirement "$source/requirements.txt"

# An image keeps file times to the second, and a changed time would make the built suite stale.
package=$(echo "$engine"/venv/lib/python*/site-packages/grader)
find "$package" -name '*.py' -exec touch -d 2020-01-01 {} +
"$engine/venv/bin/python" -m compileall -q "$package"

"$engine/venv/bin/python" -I -m grader.batch.autograder prepare "$root/autograder"
