"""Prints docs/settings.md from the declared settings and the presets."""

from crossnav.settings import Settings, load_settings

INTRODUCTION = """\
# Settings

A method's preset gives every setting a value. `--config FILE` (or `config:=FILE`) changes some:

```yaml
mapping:
  max_range: 4.0
```

An unknown or repeated key, or a value out of range, is [an error](limits.md#how-files-are-read).
Each node also takes the settings as ROS parameters, named like `mapping.max_range`. The `default`
column is blank where it equals `paper`.

`python -m crossnav.settings_page > docs/settings.md` writes this page.
"""
BOUNDS = {"gt": "above", "ge": "from", "lt": "below", "le": "up to"}


def settings_page() -> str:
    paper, default = (load_settings(method) for method in ("paper", "default"))
    lines = [INTRODUCTION]
    for name in Settings.model_fields:
        section = getattr(paper, name)
        lines += [
            f"## {name}\n",
            "| Setting | `paper` | `default` | Range | Meaning |",
            "|---" * 5 + "|",
        ]
        for key, field in type(section).model_fields.items():
            value, ours = getattr(section, key), getattr(getattr(default, name), key)
            bounds = [
                f"{word} {getattr(limit, bound)}"
                for bound, word in BOUNDS.items()
                for limit in field.metadata
                if hasattr(limit, bound)
            ]
            cells = [f"`{key}`", value, "" if ours == value else ours, " ".join(bounds)]
            lines.append(f"| {' | '.join(map(str, cells)).lower()} | {field.description or ''} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    print(settings_page(), end="")
