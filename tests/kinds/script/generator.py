"""Seeded random scripts. They always end, and most end without an error."""

import random

PRELUDE = """\
i = 3
j = -7
s = "ab"
a = [1, 2]
b = a
memory m
tool t(n: Int) returns Int requires cap.t: return n % 5
reversible action act(n) requires cap.a:
    kept = n
    return n + 1
rollback: print("undo", kept)
def f(n): return n
"""


class Generator:
    def __init__(self, seed):
        self.dice, self.count, self.paused = random.Random(seed), 0, False

    def program(self):
        body = self.block(0, False, 8)
        return PRELUDE + "\n".join(body) + "\nprint(i, j, s, a, b, m.keys(), audit_log())\n"

    def fill(self, forms, depth):
        """I is an Int, S a String and X any value."""
        text = self.dice.choice(forms)
        makers = {"I": self.integer, "S": self.string, "X": self.anything}
        parts = text.split("$")
        return parts[0] + "".join(makers[part[0]](depth + 1) + part[1:] for part in parts[1:])

    def integer(self, depth=0):
        if depth > 2 or self.dice.random() < 0.3:
            return self.dice.choice(["i", "j", "0", "1", "2", "13", "a[0]", "b[-1]"])
        forms = ["$I + $I", "$I - $I", "$I * $I % 97", "-$I", "($I)", "len($S)", "t($I)", "f($I)"]
        forms += ["(i = $I % 50)", "int($I / 4)", "($X and $I or $I)", "len(a + b)"]
        return self.fill(forms + ["pause($S)"] * 3 * self.paused, depth)

    def string(self, depth=0):
        if depth > 2 or self.dice.random() < 0.4:
            return self.dice.choice(["s", '""', '"é\\n"', '"k"', "s[-1]"])
        return self.fill(["$S + $S", "str($X)", "type_of($X)"], depth)

    def anything(self, depth=0):
        if depth > 3:
            return self.dice.choice(["nil", "true", "false", "2.0", "0.1", "[]"])
        forms = ["$I", "$S", "($I / 3)", "[$X, $X]", "($X == $X)", "(not $X != $X)", "($I < $I)"]
        forms += ["($S >= $S)", "($X or $X)", "m.recall($S)", "range($I % 4)", "a", "f", "nil"]
        wrong = ["($X + $X)", "a[$I]", "($I % $I)", "inner", "-$X"]
        return self.fill(wrong if self.dice.random() < 0.004 else forms, depth)

    def block(self, depth, looping, size=3):
        statements = (self.statement(depth, looping) for _ in range(self.dice.randint(1, size)))
        return [line for lines in statements for line in lines]

    def nested(self, depth, looping=False):
        return ["    " + line for line in self.block(depth + 1, looping)]

    def statement(self, depth, looping):
        if depth > 2 or self.dice.random() < 0.55:
            forms = ["print($X, $X)"] * 4 + ["j = $I % 99", "local i = $I", "inner = $X"]
            forms += [
                's = str($I) + "x"',
                "push(a, $I)",
                "b[0] = $I",
                "b = [$I]",
                "j: Int = $I % 9",
            ]
            forms += ["m.remember($S, $X)", "m.forget($S)", "policy: allow cap.t"]
            return [self.fill(forms + ["if $X: break", "if $X: continue"] * looping, 0)]
        self.count += 1
        make = self.dice.choice([self.branch, self.loop, self.function, self.agent, self.action])
        return make(f"v{self.count}", depth, looping)

    def branch(self, _, depth, looping):
        heads = [f"if {self.anything()}:", f"else if {self.anything()}:", "else:"]
        return [line for head in heads for line in (head, *self.nested(depth, looping))]

    def loop(self, name, depth, _):
        heads = [
            [f"for {name} in range(3):", f"    print({name})"],
            [f'for {name} in "xy":'],
            [f"local {name} = 0", f"while ({name} = {name} + 1) < 3:"],
        ]
        return [*self.dice.choice(heads), *self.nested(depth, True)]

    def function(self, name, depth, _):
        body = [*self.nested(depth), f"    return j + {self.integer()}"]
        return [f"def {name}(j):", *body, f"print({name}(1), {name}(2))"]

    def agent(self, name, depth, _):
        outer, self.paused = self.paused, True
        body, self.paused = self.nested(depth), outer
        resuming = [
            f'while {name}.status == "paused":',
            f"    print({name}.pause_reason, {name}.i)",
        ]
        return [f"agent {name}:", *body, f"start({name})", *resuming, f"    resume({name}, 4)"]

    def action(self, name, depth, looping):
        steps = [f"local {name} = act({self.integer()})", f"print({name}.verify().commit())"]
        steps += [f"{name}.rollback()"] * self.dice.randint(0, 1)
        denial = ["    policy: deny cap.t"] * (self.dice.random() < 0.1)
        return [*steps, f"print({name})", f"session {name}:", *denial, *self.nested(depth, looping)]
