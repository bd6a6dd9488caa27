# shellcheck shell=sh disable=SC2034
# The packages that Descant needs, by their Debian names, and how to get them.

build_packages="libc6-dev meson ninja-build pkgconf gettext libxml2-utils libgtk-4-dev libadwaita-1-dev
    portaudio19-dev libasound2-dev libpulse-dev libfftw3-dev libavformat-dev libavcodec-dev libswresample-dev
    libjson-glib-dev libsqlite3-dev libgsl-dev libcsv-dev libxml2-dev libarchive-dev
    libfluidsynth-dev timgm6mb-soundfont libasound2-plugins adwaita-icon-theme librsvg2-common
    fonts-cantarell fonts-noto-core"
test_packages="pulseaudio pulseaudio-utils pipewire pipewire-pulse wireplumber
    xvfb xauth xdotool dbus-x11 ffmpeg locales poppler-utils"

print_package_names() {
    cat >&2 <<'END'
Descant needs GCC 16, meson 1.0, gettext, and the development files of GTK 4.8, libadwaita 1.2,
PortAudio, ALSA (with its PulseAudio plug-in), libpulse, FFTW, FFmpeg 5.1, json-glib, SQLite, GSL, libcsv,
libxml2, libarchive and FluidSynth, and a General MIDI SoundFont.
  Fedora: gcc meson gettext gtk4-devel libadwaita-devel portaudio-devel alsa-lib-devel alsa-plugins-pulseaudio
          pulseaudio-libs-devel fftw-devel ffmpeg-free-devel json-glib-devel sqlite-devel gsl-devel libcsv-devel
          libxml2-devel libarchive-devel fluidsynth-devel fluid-soundfont-gm
  Arch:   base-devel meson glib2-devel gtk4 libadwaita portaudio alsa-plugins libpulse fftw ffmpeg json-glib
          sqlite gsl libxml2 libarchive fluidsynth soundfont-fluid, and libcsv from the AUR
The tests also use pulseaudio, PipeWire, WirePlumber, Xvfb, xdotool, dbus-run-session, ffmpeg, localedef and pdftotext.
END
}

# Installs those of the space-separated packages that are missing.
install_missing_packages() {
    if ! command -v apt-get >/dev/null; then
        if ! { command -v meson && pkg-config --exists gtk4 libadwaita-1 portaudio-2.0 alsa libpulse fftw3f \
            libavformat libswresample json-glib-1.0 sqlite3 gsl libxml-2.0 libarchive fluidsynth && echo '#include <csv.h>' | cc -E -; } >/dev/null 2>&1; then
            print_package_names
            exit 1
        fi
        return
    fi
    missing=
    for package in $1; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    echo "Installing:$missing" >&2
    install="apt-get update -qq; DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends --no-remove$missing"
    if [ "$(id -u)" = 0 ]; then
        sh -c "$install"
    elif command -v sudo >/dev/null && id -nG | grep -qwE 'sudo|admin|wheel'; then
        sudo sh -c "$install"
    else
        echo "That needs the root password." >&2
        su -l -c "$install"
    fi
}
