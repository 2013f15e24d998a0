"""Random projects, and random commands of the kinds that agents run on them."""

NAMES = ["main.py", "notes.txt", "Makefile", "src/util.c", "src/a-1-b.py", "src/two words.md", "src/deep/conf.yaml"]
WORDS = ["alpha", "beta", "gamma", "delta", "return", "total", "größe", "数", "x=1", "a:b", "(y)", "$HOME", "#"]
ODD_LINES = [
    "",
    "",
    "",
    "--",
    "---",
    "12:like grep",
    "     3\tlike nl",
    "cat: like an error",
    "+plus",
    "-minus",
    "EOF ",
]
PATTERNS = ["alpha", "beta", "total", "^gamma", "a:b", "x=.", "e"]


def line(random):
    if random.random() < 0.15:
        return random.choice(ODD_LINES)
    words = random.choices(WORDS, k=random.choice([1, 3, 3, 5, 5, 60] if random.random() < 0.3 else [2, 4]))
    indent = random.choice(["", "", "    ", "        ", "\t"])
    return indent + " ".join(words) + f" {random.randrange(1000)}" + random.choice([""] * 12 + ["  ", "\tend"])


def project(random):
    files = {}
    for name in NAMES:
        ending = random.choice(["\n", "\n", "\n", "\r\n"])
        text = "".join(line(random) + ending for _ in range(random.choice([0, 1, 8, 20, 40, 40])))
        files[name] = text.removesuffix(ending) if random.random() < 0.25 else text
    return files


class Commands:
    def __init__(self, random):
        self.random = random
        self.names = random.sample(NAMES, 3)

    def name(self):
        fresh = self.random.random() < 0.12
        return "'" + self.random.choice(["new.py", "src/copy.c", "main.py.bak"] if fresh else self.names) + "'"

    def read(self):
        f, g, pattern = self.name(), self.name(), self.random.choice(PATTERNS)
        a, n = self.random.randint(1, 25), self.random.randint(1, 15)
        b = a + n
        return self.random.choice(
            [
                f"cat {f}",
                f"cat {f} {g}",
                f"cat -n {f}",
                f"cat -A {f}",
                f"nl {f}",
                f"nl -ba {f} | sed -n '{a},{b}p'",
                f"nl -ba {f} | sed -n '{a},{b}p;{b + 3},{b + 9}p'",
                f"nl -ba {f} | grep -A2 '{pattern}'",
                f"cat -n {f} | tail -n {n}",
                f"head -n {n} {f}",
                f"head -{b} {f} | tail -{n}",
                f"head -c {b} {f}",
                f"tail -n {n} {f}",
                f"tail -n +{a} {f} | head -n {n}",
                f"sed -n '{a},{b}p' {f}",
                f"sed -n '{a},{b}p' {f} | cat -n",
                f"sed -n '{a},{b}p' {f} | grep -n '{pattern}'",
                f"sed -n '{a},$p' {f}",
                f"sed -n '{a}p;{b},+2p' {f}",
                f"sed -n '{b}p;{a},{b}p' {f}",
                f"sed -n '/{pattern}/,/delta/p' {f}",
                f"sed {b}q {f}",
                f"sed 's/alpha/omega/' {f}",
                f"awk 'NR>={a} && NR<={b}' {f}",
                f"awk 'NR>={a} && NR<={b} {{print NR\": \"$0}}' {f}",
                f"grep -n '{pattern}' {f}",
                f"grep -n -C2 '{pattern}' {f}",
                f"grep -B1 -A3 '{pattern}' {f}",
                f"grep -v '{pattern}' {f} | head -5",
                f"grep -no '{pattern}' {f}",
                f"grep -n '{pattern}' {f} {g}",
                f"grep -rn '{pattern}' src",
                f"grep -rn -A1 '{pattern}' --exclude-dir=.git .",
                f"grep -r -C1 '{pattern}' src",
                f"find src -name '*.py' | xargs grep -n '{pattern}'",
                f"cat {f} 2>/dev/null || echo 'not there'",
                f"(cd src && cat ../{f})",
                f'for name in {f} {g}; do head -3 "$name"; done',
                f"wc -l {f}",
                "ls -l",
                "ls -R",
                "find src -type f",
                "git diff",
                f"git diff {f} | head -{b}",
                "git diff --cached",
                "git status --short",
                f"git show HEAD:{f}",
                "echo ---",
                "echo",
            ]
        )

    def write(self):
        f, g, pattern = self.name(), self.name(), self.random.choice(PATTERNS)
        a, mark = self.random.randint(1, 25), f"agent{self.random.randrange(1000)}"
        b = a + self.random.randint(0, 4)
        return self.random.choice(
            [
                f"echo '{mark}' > {f}",
                f"echo '{mark}' >> {f}",
                f"printf '%s\\n' {mark} more >> {f}",
                f"printf '{mark}' | tee -a {f}",
                f"cat > {f} <<'EOF'\n  {mark} $x\n\n\tEOF\nEOF\ntrue",
                f"cat <<EOF >> {f}\n{mark} \\$y $(echo z)\nEOF\ntrue",
                f"sed -i '{a},{b}d' {f}",
                f"sed -i '{a}i {mark}' {f}",
                f"sed -i '{a}a\\    {mark}\\n  more' {f}",
                f"sed -i '{a},{b}c\\{mark}' {f}",
                f"sed -i -e '{a}d' -e '{b + 2}a {mark}' {f}",
                f"sed -i '$d' {f}",
                f"sed -i '$a {mark}' {f}",
                f"sed -i 's/{pattern}/{mark}/g' {f}",
                f"sed -i.bak '{a},{b}s/{pattern}/& {mark}/' {f}",
                f"sed -i -E 's/(alpha) (beta)/\\2 \\1/' {f}",
                f"sed -i 's/{pattern}//' {f}",
                f"sed -i 's/{pattern}/{mark}\\nmore/' {f}",
                f"sed -i '/{pattern}/d' {f}",
                f"sed -i '/{pattern}/a {mark}' {f}",
                f"sed -i '/{pattern}/s/^/# /' {f}",
                f"sed -i 's/{pattern}/{mark}/' src/*.py",
                "find src -name '*.c' -exec sed -i '1d' {} +",
                f"cp {f} {g}",
                f"cat {f} > {g}",
                f"cat {f} | tail -n +3 > scratch && mv scratch {f}",
                f"mv {f} {g}",
                f"rm {f}",
                f"touch {f}",
                f"grep -q '{pattern}' {f} && sed -i '1d' {f}",
                f"false && sed -i '2d' {f}",
                f"sort {f} -o {f}",
                f"perl -pi -e 's/{pattern}/{mark}/' {f}",
                f'echo "sed -i 1d {f}" > mend.sh && bash mend.sh',
                "git diff > ../work.patch; git checkout -q .; git apply ../work.patch",
                f"git checkout -- {f}",
                f"git add {f}",
                "git stash -q",
                "git stash pop -q",
                "git reset -q --hard",
                "git commit -qam work",
            ]
        )

    def command(self):
        count = self.random.choice([1, 1, 1, 1, 2, 2, 3])
        parts = [self.write() if self.random.random() < 0.22 else self.read() for _ in range(count)]
        return self.random.choice([" && ", "; ", "; echo '== next =='; ", " && echo && "]).join(parts)
