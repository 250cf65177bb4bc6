"""What the conformance case leaves out, on the real kotlin-language-server."""

from servers.helpers import explained

from support import lines, need

FILES = {
    "Prices.kt": "package shop\n\nfun price(item: String): Int = item.length\n",
    "Cart.kt": 'package shop\n\nfun total(): Int = price("tea")\n',
    "tool.kts": "println(1)\n",
}


async def test_new_errors_and_a_rename_after_the_declaration_has_changed(project):
    project.configure('call_timeout_ms = 120000\n[servers.kotlin]\ncommand = "kotlin-language-server"\n')
    need("kotlin-language-server")
    workspace = await project.write(FILES).commit().open(write=True)
    script = await workspace.get_diagnostics(file_path="tool.kts")
    assert script.status != "complete" and "skips scripts" in explained(script), explained(script)
    (project.root / "tool.kts").unlink()

    project.commit().replace("Prices.kt", "item: String", "item: String, tax: Int")
    broken = await workspace.get_diagnostics(scope="new", severity="error")
    assert lines(broken.results) == project.sites("Cart.kt", "fun total(): Int"), explained(broken)

    project.replace("Prices.kt", "tax: Int", "tax: Int = 0")
    renamed = await workspace.rename_symbol(symbol_name="price", new_name="cost", apply=True)
    assert renamed.applied, explained(renamed)
    assert project.read("Cart.kt") == FILES["Cart.kt"].replace("price", "cost")
