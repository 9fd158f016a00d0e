# Prints this machine's platform as the executables' names spell it.
system=$(uname -s | tr '[:upper:]' '[:lower:]')
processor=$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
library=$(ldd /bin/sh 2>&1 | grep -q musl && echo -musl)
echo "$system-$processor$library"
