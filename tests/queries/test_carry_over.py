"""A server's answers outlive an edit only if no other file can notice it."""

import pytest

from support import need
from truename.workspace.servers.session import Session

SHOP = """\
class Cart:
    def __init__(this):
        this.out = Mail()

    def size(self):
        return 1

    def sender(self) -> "Mail":
        return Mail()


class Mail:
    def send(self): ...


class Sms:
    def send(self): ...


def reset():
    pass


default = Mail()
"""
USE = """\
from shop import Cart, default

Cart().out.send()
Cart().sender().send()
default.send()
"""
JOB = "from shop import default\n\n\ndef run():\n    pass\n\n\n# The shop will send it.\n"


async def sites(workspace, name):
    answer = await workspace.call("find_references", symbol_name=name)
    assert answer.status == "complete"
    return [[(one.path, one.line) for one in some] for some in (answer.results, answer.possible)]


@pytest.fixture
async def warm(project, monkeypatch):
    """A workspace that has answered once, and what was asked since: a definition's file, or the request."""
    project.write({"shop.py": SHOP, "use.py": USE, "job.py": JOB})
    workspace = await project.open()
    assert (await sites(workspace, "Mail.send"))[0][1:] == [("use.py", 3), ("use.py", 4), ("use.py", 5)]
    asked, look_up = [], Session.look_up

    async def recording(session, what, document, offset):
        asked.append(document.path if what == "definition" else what)
        return await look_up(session, what, document, offset)

    monkeypatch.setattr(Session, "look_up", recording)
    return workspace, asked


async def test_an_edit_inside_a_body_moves_the_answers(project, warm):
    workspace, asked = warm
    project.write(
        {"shop.py": SHOP.replace("        return 1\n", "        size = 2\n\n        return size\n")}
    )
    found = await sites(workspace, "Mail.send")
    assert found == [[("shop.py", 15), ("use.py", 3), ("use.py", 4), ("use.py", 5)], []]
    assert "use.py" not in asked


@pytest.mark.parametrize(("line", "is_a_use"), [("print(default)", False), ("default.send()", True)])
async def test_references_are_kept_unless_an_edited_function_has_the_name(project, warm, line, is_a_use):
    workspace, asked = warm
    project.replace("job.py", "pass", line)
    results, _ = await sites(workspace, "Mail.send")
    assert (("job.py", 5) in results, "references" in asked) == (is_a_use, is_a_use)


async def test_an_override_in_an_edited_function_is_found(project, warm):
    workspace, asked = warm
    project.replace("job.py", "pass", "print(default)")
    await sites(workspace, "Mail.send")
    assert "implementation" not in asked
    local = "from shop import Mail\n\n    class Fax(Mail):\n        def send(self): ..."
    project.replace("job.py", "print(default)", local)
    results, _ = await sites(workspace, "Mail.send")
    assert ("job.py", 8) in results
    assert "implementation" in asked


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("this.out = Mail()", "this.out = Sms()"),
        ("        return 1\n", "        self.out, self.n = Sms(), 1\n"),
        ('-> "Mail"', '-> "Sms"'),
        ("    pass\n", "    global default\n    default = Sms()\n"),
        ("default = Mail()", "default = Sms()"),
        ('    def sender(self) -> "Mail":\n    ', '        def sender(self) -> "Mail":\n        '),
    ],
)
async def test_any_other_edit_gives_what_a_new_server_does(project, warm, old, new):
    workspace, asked = warm
    project.write({"shop.py": SHOP.replace(old, new)})
    found = await sites(workspace, "Mail.send")
    assert "use.py" in asked
    assert found == await sites(await project.open(), "Mail.send")


async def test_go_keeps_its_answers_too(project):
    need("go", "gopls")
    mail = "package shop\n\nfunc size() int {\n\treturn 1\n}\n\ntype Mail struct{}\n\nfunc (Mail) Send() {}\n"
    use = "package shop\n\nfunc use() { Mail{}.Send() }\n"
    project.write({"go.mod": "module shop\n\ngo 1.21\n", "mail.go": mail, "use.go": use})
    workspace = await project.open()
    assert await sites(workspace, "Mail.Send") == [[("mail.go", 9), ("use.go", 3)], []]
    project.write({"mail.go": mail.replace("\treturn 1\n", "\tMail{}.Send()\n\treturn 1\n")})
    assert await sites(workspace, "Mail.Send") == [[("mail.go", 4), ("mail.go", 10), ("use.go", 3)], []]
