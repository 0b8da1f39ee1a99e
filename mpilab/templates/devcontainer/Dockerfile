# The tools in tools/ fit only the system that they were built on. Other processors emulate it.
FROM --platform=linux/{{ architecture }} {{ system }}
COPY . /tmp/kit
RUN tr -d '\r' </tmp/kit/.devcontainer/install.sh | sh -s /tmp/kit && rm -r /tmp/kit
ENV PATH=/usr/lib/mpilab-toolchain/bin:$PATH
