"""A judge for a Django site: print what its visitors and its operator would see, for `diff` to compare.

    DJANGO_SETTINGS_MODULE=site.settings python bench/apps/django_site.py

Run it at the site's top, with the site's own interpreter. In a test database it makes one row of each model,
and as a superuser it opens every page that it can reverse, those of the admin too. It also prints the pending
migrations, the help of the site's commands, and which of Django's settings are not at their default.
A page that calls another service will do so here too.
"""

from __future__ import annotations

import datetime
import io
import logging
import os
import re
import sys
import uuid
from collections.abc import Iterator
from typing import Any

import django
from django.apps import apps
from django.conf import global_settings, settings
from django.core import management
from django.core.servers.basehttp import get_internal_wsgi_application
from django.db import connection, models
from django.test import Client
from django.test.utils import setup_test_environment
from django.urls import NoReverseMatch, URLResolver, get_resolver, reverse
from django.utils.html import strip_tags

DAY = datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC)
KEY = uuid.UUID(int=1)
VALUES = {
    models.DateTimeField: DAY,
    models.DateField: DAY.date(),
    models.UUIDField: KEY,
    models.BooleanField: True,
    models.IntegerField: 1,
    models.CharField: "text",
    models.TextField: "text",
}


def row_of(model: Any, rows: dict[Any, Any]) -> Any:
    """Return the one row of a model, which is made with those that it refers to."""
    if model not in rows:
        rows[model], given = None, {}
        for field in model._meta.fields:
            if field.is_relation:
                given[field.name] = row_of(field.related_model, rows)
            elif field.choices:
                given[field.name] = field.flatchoices[0][0]
            elif kinds := [kind for kind in VALUES if isinstance(field, kind)]:
                given[field.name] = VALUES[kinds[0]]
        rows[model] = model._default_manager.create(**given)
        for field in model._meta.many_to_many:
            if is_own(field.related_model.__module__):
                getattr(rows[model], field.name).add(row_of(field.related_model, rows))
    return rows[model]


def is_own(module: str) -> bool:
    return "site-packages" not in (sys.modules[module].__file__ or "")


def addresses(resolver: Any, namespace: str = "") -> Iterator[str]:
    for route in resolver.url_patterns:
        if isinstance(route, URLResolver):
            yield from addresses(route, f"{namespace}{route.namespace}:" if route.namespace else namespace)
            continue
        for value in (1, KEY) if route.name and "logout" not in route.name else ():
            try:
                yield reverse(
                    namespace + route.name, kwargs=dict.fromkeys(route.pattern.regex.groupindex, value)
                )
            except NoReverseMatch:
                continue


def pages() -> Iterator[str]:
    """Yield each page's status, its text, and the targets of its links and inputs."""
    user = apps.get_model(settings.AUTH_USER_MODEL)
    rows = {user: user._default_manager.create_superuser("admin", date_joined=DAY)}
    for model in apps.get_models():
        if is_own(model.__module__):
            row_of(model, rows)
    client = Client(raise_request_exception=False)
    client.force_login(rows[user])
    user._default_manager.update(last_login=DAY)
    for address in sorted(set(addresses(get_resolver()))):
        response = client.get(address)
        page = response.content.decode() if response.status_code == 200 else ""
        targets = re.findall(r'<(?:a|input|select|textarea)\b[^>]*?\b(?:href|name)="([^"]*)"', page)
        # Numbers are left out, as a page may show the date.
        shown = re.sub(r"\d+", "0", f"{' '.join(strip_tags(page).split())} {targets}")
        yield f"{address} {response.status_code} {shown}"


def output_of(*command: str) -> str:
    management.call_command(*command, stdout=(written := io.StringIO()))
    return re.sub(r"\S+\.py", "", written.getvalue())


def main() -> None:
    sys.path[0] = os.getcwd()
    django.setup()
    logging.disable()
    print(
        [
            name
            for name, default in vars(global_settings).items()
            if getattr(settings, name, default) != default
        ]
    )
    get_internal_wsgi_application()
    for name, app in sorted(management.get_commands().items()):
        if app != "django.core" and is_own(app):
            command = management.load_command_class(app, name)
            is_written = type(command).handle is not management.BaseCommand.handle
            print(is_written, command.create_parser("manage.py", name).format_help())
    setup_test_environment()
    connection.creation.create_test_db(verbosity=0)
    print(output_of("check"), output_of("makemigrations", "--dry-run", "--noinput"), *pages(), sep="\n")


if __name__ == "__main__":
    main()
