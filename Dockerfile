# Grade from a Mac or Windows. docs/platforms.md has the commands.
FROM debian:bookworm-slim

RUN apt-get update \
    && apt-get install --yes --no-install-recommends python3-venv libseccomp2 \
    && rm -rf /var/lib/apt/lists/*

ENV PATH=/opt/gabarito/bin:$PATH XDG_CACHE_HOME=/var/cache LANG=C.UTF-8
# What your assignments import beyond numpy, scipy, pandas and matplotlib.
ARG LIBRARIES=""
COPY . /opt/source
RUN python3 -m venv /opt/gabarito \
    && pip install --no-cache-dir /opt/source $LIBRARIES \
    && rm -rf /opt/source
# Matplotlib's list of fonts takes seconds to make, and a container forgets it.
RUN MPLCONFIGDIR=/var/cache/gabarito/matplotlib python -c "import matplotlib.pyplot"

# Where the kernel has no Landlock, student code runs as another user. A folder shared from a Mac
# or Windows may ignore its own permissions, so the course goes under one of ours that is closed.
# Nor may that user write anywhere but in its scratch folder.
RUN mkdir --mode=700 /private && chmod 755 /tmp /var/tmp /run/lock
WORKDIR /private/course
# These two are mounted anew at each start.
ENTRYPOINT ["sh", "-c", "chmod -f 755 /dev/shm /dev/mqueue; exec grader \"$@\"", "grader"]
