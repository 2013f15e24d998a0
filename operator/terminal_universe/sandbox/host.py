"""The base of a bubblewrap sandbox: the host's programs and libraries, and none of its people's files."""

import hashlib
import os
import platform
import shutil
from contextlib import suppress
from pathlib import Path

SYSTEM = ("usr", "bin", "sbin", "lib", "lib32", "lib64", "libx32")
PUBLIC_ETC = (
    *("alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "nsswitch.conf", "resolv.conf", "localtime"),
    *("os-release", "debian_version", "protocols", "services", "mime.types", "magic", "terminfo", "fonts"),
    *("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "pki/tls/certs", "pki/ca-trust/extracted", "ca-certificates"),
    *("crypto-policies", "python3*", "perl", "java-*"),
)
"""An allowlist, because the rest of /etc may hold passwords and keys."""
OWN_FILES = {
    "etc/passwd": "root:x:0:0:root:/root:/bin/bash\nnobody:x:65534:65534:nobody:/nonexistent:/bin/false\n",
    "etc/group": "root:x:0:\nnogroup:x:65534:\n",
    "etc/hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
}


def host_image() -> str:
    """Stands for an image's reference. It changes with the distribution's release, not with each update."""
    release = ""
    with suppress(OSError):
        facts = platform.freedesktop_os_release()
        release = f"{facts['ID']} {facts.get('VERSION_ID', '')}"
    return f"bubblewrap:{hashlib.sha256(f'{release} {platform.machine()}'.encode()).hexdigest()[:12]}"


def lay_out(root: Path) -> list[str]:
    """Fill a sandbox's root folder, and return the host's folders that it borrows."""
    for name in ("app", "etc", "home", "opt", "root", "run", "srv", "tmp", "var/tmp", "var/log", ".tu/state"):
        (root / name).mkdir(parents=True)
    for name in ("tmp", "var/tmp"):
        (root / name).chmod(0o1777)
    for name, text in OWN_FILES.items():
        (root / name).write_text(text)
    lent = []
    for source in (Path("/", name) for name in SYSTEM):
        if source.is_symlink():
            (root / source.name).symlink_to(source.readlink())
        elif source.is_dir():
            lent.append(str(source))
    for source in (found for pattern in PUBLIC_ETC for found in Path("/etc").glob(pattern)):
        copy = root / source.relative_to("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            lent.append(str(source))
        elif os.access(source, os.R_OK):
            shutil.copyfile(source, copy)
    return lent


def private_folders(lent: list[str], *others: Path) -> list[str]:
    """People's folders that happen to lie within the system's, such as a checkout in /usr/src."""
    package = Path(__file__).resolve().parents[1]
    checkout = package.parents[1] if package.parent.name == "operator" else package
    candidates = {Path("/usr/local/etc"), Path("/usr/home"), Path.home(), Path.cwd(), checkout, *others}
    programs = [Path(name) for name in ("/usr/bin", "/usr/sbin", "/usr/lib", "/usr/share", "/usr/local/bin")]
    found = {
        folder
        for folder in (candidate.resolve() for candidate in candidates)
        if folder.is_dir()
        and any(Path(top) in folder.parents for top in lent)
        and not any(program.is_relative_to(folder) for program in programs)
    }
    return sorted(str(folder) for folder in found if found.isdisjoint(folder.parents))
