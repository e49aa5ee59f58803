"""Whole pages around an advert, in the manners of job boards. BOILERPLATE has words of the rest."""

from string import Template

OTHERS = [
    ("Forklift Driver", "Quarry Haulage Ltd", "Swindon"),
    ("Dental Nurse", "Molar Group", "Truro"),
    ("Tax Manager", "Abacus LLP", "Perth"),
]
BOILERPLATE = [*(word for job in OTHERS for word in job), "Workfinder", "cookies", "Facebook", "£99,000"]


def _each(pattern):
    return "".join(pattern.format(*job) for job in OTHERS)


_LINKS = _each("<li><a href=/x>{0} jobs in {2}</a></li>")
_CARDS = _each(
    "<div><h3><a href=/j>{0}</a></h3><p>{1}</p><p>{2}, £99,000 per year, full time, posted today</p></div>"
)
_ROWS = _each("<tr><td><a href=/j>{0}</a><td>{1}<td>{2}")
_BARE = _each("<li><b>{0}</b> at {1}, {2}</li>")
_COOKIES = "Workfinder and its partners store cookies to measure its audience. <button>Accept</button>"
_SHARE = "<a href=/f>Facebook</a> <a href=/m>Mail</a>"

PAGES = {
    "semantic": (
        f"<header><a href=/>Workfinder</a><nav><ul>{_LINKS}</ul></nav></header><main><article><header>"
        "<h1>$title</h1><p>$company</p><p>$location</p></header>$body</article>"
        f"<aside>{_CARDS}</aside></main><footer>Workfinder, Swindon</footer>"
    ),
    "roles": (
        f"<div role=banner>Workfinder</div><div role=navigation>{_LINKS}</div><div role=main>"
        "<h1>$title</h1><div>$company</div><div>$location</div>$body</div>"
        f"<div role=dialog aria-label='Cookie settings'>{_COOKIES}</div>"
        "<div role=contentinfo>Workfinder</div>"
    ),
    "classes": (
        f"<div class='page has-cookie-bar'><div id=onetrust-banner-sdk>{_COOKIES}</div>"
        "<div class=siteHeader>Workfinder</div><div class=job-header><h1>$title</h1>$company"
        "<br>$location</div><div class='job-share social-care'>$body</div>"
        f"<div class=social>{_SHARE}</div><ul class=similar_jobs>{_BARE}</ul>"
        "<div id=footer>Workfinder</div></div>"
    ),
    "headings": (
        f"<h1>$title</h1><p>$company</p><p>$location</p><h2>Similar jobs</h2><ul>{_BARE}</ul>"
        f"<h2>Other duties</h2>$body<h2>More jobs near you</h2>{_CARDS}"
    ),
    "links alone": (
        f"<div class=a1><ul>{_LINKS}</ul></div><div class=a2><h2>$title</h2><div>$company</div>"
        f"<div>$location</div>$body</div><div class=a3>{_CARDS}</div>"
        "<div>We use cookies on Workfinder.</div><div>© Workfinder</div>"
    ),
    "linked byline": (
        "<nav>Workfinder</nav><section><h1>$title</h1><h4><a href=/c>$company</a> "
        "<a href=/l>$location</a> <a href=/t>Permanent</a></h4></section>$body<section><div>"
        f"<h2>People also viewed</h2></div><ul>{_BARE}</ul></section>"
    ),
    "own header": (
        "<header><a href=/><img alt='Workfinder logo'></a><h1>$title</h1><p>$company</p>"
        "<p>$location</p></header>$body<footer>Powered by Workfinder</footer>"
    ),
    "site name as h1": (
        f"<header><h1>Workfinder</h1><ul>{_LINKS}</ul></header><main><h2>$title</h2><p>$company</p>"
        "<p>$location</p>$body</main>"
    ),
    "tables": (
        f"<table><tr><td><ul>{_LINKS}</ul><td><h1>$title</h1><table><tr><th>Employer<td>$company<tr>"
        "<th>Location<td>$location</table>$body<p><b>Other vacancies</b></p>"
        f"<table>{_ROWS}</table></table>"
    ),
    "facts aside": (
        "<div class=breadcrumbs>Workfinder &gt; Truro</div><h1>$title</h1><aside class=sidebar><dl>"
        "<dt>Company<dd><a href=/c>$company</a><dt>Location<dd>$location</dl></aside>$body"
        f"<div class=share-buttons>{_SHARE}</div>"
    ),
    "form around all": (
        "<form><div id=header><a href=/>Workfinder</a> <select><option>Swindon"
        "<option>Truro</select></div><div class=header><h2>$title</h2><a href=/c>$company</a>"
        f"<div>$location</div></div>$body<div><p>You may also like</p>{_CARDS}</div></form>"
    ),
    "list beside": (
        f"<main><div class=results>{_CARDS}</div><div class=pane><h1>$title</h1><div>$company</div>"
        f"<div>$location</div><footer>$body</footer></div></main><div class=cc-consent>{_COOKIES}</div>"
    ),
}


def page(manner, title, company, location, body):
    content = Template(PAGES[manner]).substitute(title=title, company=company, location=location, body=body)
    return (
        f"<!doctype html><html><head><title>{title} | Workfinder</title></head><body>{content}</body></html>"
    )
