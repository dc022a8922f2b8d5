# Debian's Chromium, which the explorer's tests drive.
source "$(dirname "${BASH_SOURCE[0]:-$0}")/../install.sh"
command -v chromium >/dev/null || apt_install chromium fonts-liberation
ANTELOG_CHROMIUM="$(command -v chromium)"
export ANTELOG_CHROMIUM
