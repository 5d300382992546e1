# The build's context is the folder that holds the tarball.
FROM docker.io/library/debian:12-slim
ARG VERSION=0.2.0
ADD ferry-$VERSION-Linux.tar.gz /opt/
# NVIDIA's container toolkit mounts the host's driver: compute is CUDA, and utility is NVML.
# Drivers keep compiled kernels under HOME.
ENV PATH=/opt/ferry-$VERSION-Linux/bin:$PATH NVIDIA_DRIVER_CAPABILITIES=compute,utility HOME=/tmp
USER 65534:65534
RUN ["ferry", "--version"]
ENTRYPOINT ["ferry"]
CMD ["doctor"]
