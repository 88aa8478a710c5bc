"""Packs a build with the libraries, Qt plugins and fonts that it needs, and their licences. Usage: archive.py BUILD

It runs on Debian, whose package database says where each file came from. It prints the archive's path.
"""

import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]
PLUGINS = [
    "iconengines/libqsvgicon.so",
    "imageformats/libqsvg.so",
    "platforminputcontexts/libcomposeplatforminputcontextplugin.so",
    "platforminputcontexts/libibusplatforminputcontextplugin.so",
    "platforms/libqoffscreen.so",
    "platforms/libqwayland-generic.so",
    "platforms/libqxcb.so",
    "wayland-decoration-client/libbradient.so",
    # Without this one, Qt draws no title bar where the compositor draws none.
    "wayland-graphics-integration-client/libqt-plugin-wayland-egl.so",
    "wayland-shell-integration/libxdg-shell.so",
]
FONTS = [
    "opentype/inter/Inter-Bold.otf",
    "opentype/inter/Inter-Italic.otf",
    "opentype/inter/Inter-Medium.otf",
    "opentype/inter/Inter-Regular.otf",
    "opentype/inter/Inter-SemiBold.otf",
    "truetype/jetbrains-mono/JetBrainsMono-Bold.ttf",
    "truetype/jetbrains-mono/JetBrainsMono-Regular.ttf",
]
# The C and C++ runtimes must be the system's own, which its loader and its drivers are built for.
SYSTEM_LIBRARY = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+))\.so")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


def copy(source: Path, target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)
    return target


def libraries_of(binaries: list[Path]) -> set[Path]:
    listing = output_of("ldd", *binaries)
    if missing := re.findall(r"(\S+) => not found", listing):
        sys.exit(f"These libraries are not installed: {' '.join(missing)}")
    found = {Path(path) for path in re.findall(r"=> (/\S+)", listing)}
    return {path for path in found if not SYSTEM_LIBRARY.match(path.name)}


def package_of(file: Path) -> str:
    # Debian lists some libraries under /lib, which is a link to /usr/lib.
    return output_of("dpkg-query", "--search", "*" + str(file.resolve()).removeprefix("/usr")).split(":")[0]


def add_licences(files: set[Path], folder: Path) -> None:
    packages = sorted({package_of(file) for file in files})
    for package in packages:
        copy(Path("/usr/share/doc", package, "copyright"), folder / f"{package}.txt")
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    sources = output_of(
        "dpkg-query", "--show", "--showformat=${Package}: ${source:Package} ${source:Version}\n", *packages
    )
    (folder / "README.txt").write_text(
        "The libraries, plugins and fonts in this archive come from the Debian packages below. Only the libraries'\n"
        "search paths were changed, and you may replace any of them. Each line names a package, and then the Debian\n"
        f"source package and version that it was built from.\n\n{sources}\n"
    )


def add_dependencies(root: Path) -> None:
    plugin_folder = Path(output_of("qtpaths6", "--query", "QT_INSTALL_PLUGINS"))
    programs = sorted((root / "bin").iterdir())
    plugins = [plugin_folder / name for name in PLUGINS]
    libraries = libraries_of(programs + plugins)
    fonts = [Path("/usr/share/fonts", name) for name in FONTS]

    output_of("patchelf", "--set-rpath", "$ORIGIN/../lib", *programs)
    output_of("patchelf", "--set-rpath", "$ORIGIN", *(copy(each, root / "lib" / each.name) for each in libraries))
    for name in PLUGINS:
        output_of("patchelf", "--set-rpath", "$ORIGIN/../../lib", copy(plugin_folder / name, root / "plugins" / name))
    (root / "bin/qt.conf").write_text("[Paths]\nPrefix = ..\nPlugins = plugins\n")
    for font in [*fonts, SOURCE / "packaging/fonts.conf"]:
        copy(font, root / "share/shapescope/fonts" / font.name)
    add_licences({*libraries, *plugins, *fonts}, root / "share/doc/shapescope/licences")


def pack(build: Path) -> Path:
    version = output_of(build / "shapescope", "--version").split()[-1]
    root = build / "archive" / f"shapescope-{version}-linux-{platform.machine()}"
    shutil.rmtree(root.parent, ignore_errors=True)
    output_of("cmake", "--install", build, "--component", "Program", "--strip", "--prefix", root)
    add_dependencies(root)
    not_shipped = shutil.ignore_patterns("__pycache__", "build", "tests", "*.egg-info")
    shutil.copytree(SOURCE / "python", root / "python", ignore=not_shipped)
    archive = build / f"{root.name}.tar.gz"
    output_of("tar", "--create", "--gzip", "--owner=0", "--group=0", "--file", archive, "-C", root.parent, root.name)
    return archive


if __name__ == "__main__":
    print(pack(Path(sys.argv[1]).resolve()))
