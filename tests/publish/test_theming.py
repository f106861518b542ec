import pytest

from tests.support import run, write

LOGO = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"/>'
THEME = """
[theme]
logo = "brand/Logo.SVG"
templates = "theme"
colors = { accent = "#006644", pass_wash = "honeydew" }
dark_colours = { accent = "rgb(120 220 180)" }
"""


def test_a_logo_colours_templates_and_assets(build):
    write("brand/Logo.SVG", LOGO)
    write(
        "theme/frame.html",
        '{% extends "evalcard/frame.html" %}{% block footer %}Ask {{ "<us>" }}{% endblock %}',
    )
    write(
        "theme/about.html", '{% extends "page.html" %}{% block main %}Our method {{ super() }}{% endblock %}'
    )
    write("theme/assets/custom.css", "h1 { font-style: italic; }")
    write("theme/assets/fonts/a.woff2", b"\xff")
    write("theme/assets/.cache/private", "")
    site = build(run(), config=THEME)

    assert site.raw("assets/logo.svg") == LOGO
    assert '<img src="../../assets/logo.svg"' in site.raw("suites/demo/about.html")
    assert "Ask &lt;us&gt;" in site.raw("index.html")
    assert "Our method" in site.words("suites/demo/about.html")
    assert "Our method" not in site.words()
    assert site.raw("assets/style.css").splitlines()[-3:] == [
        "@media (prefers-color-scheme: light) { :root { --accent: #006644; --pass-wash: honeydew; } }",
        "@media (prefers-color-scheme: dark) { :root { --accent: rgb(120 220 180); } }",
        "h1 { font-style: italic; }",
    ]
    assets = {name.removeprefix("assets/") for name in site.files() if name.startswith("assets/")}
    assert assets == {"charts.js", "fonts/a.woff2", "logo.svg", "picker.js", "script.js", "style.css"}


def test_a_broken_theme_is_a_clear_error_and_leaves_the_old_site(build, evalcard):
    site = build(run())
    before = site.files()
    faults = [
        ("page.html", "\n{% if %}", "page.html: line 2: TemplateSyntaxError"),
        ("page.html", "\n\n{{ pgae.title }}", "page.html: line 3: UndefinedError: 'pgae' is undefined"),
        ("page.html", '{% extends "evalcard/nope.html" %}', "page.html: line 1: TemplateNotFound"),
        ("page.html", '{% extends "page.html" %}', "write evalcard/ before"),
        ("page.html", b"\xff", "page.html: not UTF-8"),
        ("blocks.html", "", "has no attribute"),
    ]
    for number, (name, content, message) in enumerate(faults):
        write(f"theme{number}/{name}", content)
        write("evalcard.toml", f'[theme]\ntemplates = "data/../theme{number}"')
        result = evalcard("build")
        assert result.status == 1
        assert message in result.stderr
        assert f"theme{number}" in result.stderr
        assert site.files() == before


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ('logo = "gone.svg"', "gone.svg: no such file; check `logo` under [theme]"),
        ('logo = "notes.txt"', "an image file in the repository"),
        ('templates = "gone"', "gone: no such folder"),
        ('colours = { accent = "red; } body { display: none" }', "write a CSS colour"),
        ('colours = { accent = "#12345" }', "write a CSS colour"),
        ('colours = { acent = "red" }', "'accent'"),
    ],
)
def test_a_bad_setting_is_named_and_nothing_is_written(evalcard, given, site, setting, message):
    given(run(), config=f"[theme]\n{setting}")
    result = evalcard("build")
    assert result.status == 1
    assert message in result.stderr
    assert site.files() == {}
