# ./run installs the rest. tests/builds/fresh-root runs these steps too, so each is one RUN line.
FROM debian:12
# ./run gets GCC and CMake from conda-forge with it.
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates git less sudo
RUN useradd --create-home --shell /bin/bash student
RUN echo 'student ALL=NOPASSWD: ALL' >/etc/sudoers.d/student
ENV LANG=C.UTF-8
