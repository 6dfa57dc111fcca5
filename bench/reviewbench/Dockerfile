# curiam's own image, such as the one that `docker build -t curiam .` makes in the repository's root.
ARG CURIAM=curiam
# Any image with Python 3.11 or later and CA certificates.
ARG PYTHON=docker.io/library/python:3.13-slim

FROM ${CURIAM} AS binary

FROM ${PYTHON}
COPY --from=binary /curiam /usr/local/bin/curiam
COPY --from=binary /LICENSE /usr/local/share/curiam/
COPY --from=binary /third-party /usr/local/share/curiam/third-party
COPY adapter.py /adapter.py
# Where ReviewBench mounts the checkout.
WORKDIR /work/repo
ENTRYPOINT ["python3", "/adapter.py"]
