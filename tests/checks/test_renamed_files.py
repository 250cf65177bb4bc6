"""Which files the trial of a rename checks."""

import pytest

from support import need
from truename.analysis.diagnostics import compare

# `joins` gives a value to a type that asks for the old name, and spells neither name.
FILES = {
    "tsconfig.json": '{"compilerOptions": {"strict": true, "noEmit": true}}',
    "cart.ts": "export function total() { return 1 }\nexport class Cart { size = 1 }\n",
    "near.ts": "import { Cart, total } from './cart'\nexport const due = total()\nexport const cart = new Cart()\n",
    "far.ts": "import { due } from './near'\nexport const twice = due * 2\n",
    "tax.ts": "export function rate() { return 2 }\n",
    "wants.ts": "export interface Taxes { rate(): number }\nexport interface Sized { size: number }\n",
    "joins.ts": "import * as tax from './tax'\nimport { cart } from './near'\n"
    "import type { Sized, Taxes } from './wants'\n"
    "export const taxes: Taxes = tax\nexport const sized: Sized = cart\n",
}


@pytest.fixture
def checked(monkeypatch):
    """The files whose problems a comparison has asked for."""
    asked, inspect = set(), compare.inspect

    async def recording(call, paths, *rest):
        asked.update(paths)
        return await inspect(call, paths, *rest)

    monkeypatch.setattr(compare, "inspect", recording)
    return asked


async def test_only_a_rename_that_changes_a_shape_checks_files_that_do_not_spell_it(project, checked):
    need("node", "tsc")
    ws = await project.write(FILES).commit().open()
    answer = await ws.rename_symbol(symbol_name="cart.ts::total", new_name="amount")
    assert (answer.status, checked) == ("complete", {"cart.ts", "near.ts"})
    for name in ("tax.ts::rate", "cart.ts::Cart.size"):
        answer = await ws.rename_symbol(symbol_name=name, new_name="other")
        assert [error.path for error in answer.sections["new_errors"]] == ["joins.ts"], name
