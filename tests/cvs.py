"""A pipeline that no code knows about: a CV's sections, their entries, and each entry's fields."""

import random

from tests.examples import marked

TOML = {
    "cv": 'root = "cv"\ntokenizer = "lines"\nlabels = ["name", "jobs"]\n[stages]\njobs = "job-list"',
    "job-list": 'tokenizer = "lines"\nlabels = ["job"]\n[stages]\njob = "job"',
    "job": 'labels = ["years", "role", "employer"]',
}
NAMES = ["Ada Moreno", "Kenji Sato", "Lena Fischer", "Omar Haddad", "Priya Nair"]
ROLES = ["Nurse", "Head Cook", "Driver", "Site Manager", "Teacher"]
EMPLOYERS = ["Harbour Foods", "City Hospital", "Northline Ltd", "Elm School"]


def examples(count, seed=0):
    """For each task."""
    chance, found = random.Random(seed), {name: [] for name in TOML}
    for _ in range(count):
        jobs = [
            marked(
                f"[years|{(year := chance.randint(1990, 2020))}-{year + 2}] [role|{chance.choice(ROLES)}], "
                f"[employer|{chance.choice(EMPLOYERS)}]"
            )
            for _ in range(chance.randint(1, 4))
        ]
        listed = marked("\n".join(f"[job|{job.text}]" for job in jobs))
        found["job"] += jobs
        found["job-list"].append(listed)
        found["cv"].append(
            marked(f"[name|{chance.choice(NAMES)}]\n\nWork\n[jobs|{listed.text}]\n\nHobbies\nChess")
        )
    return found


CV = "Ines Costa\n\nWork\n2001-2004 Nurse, Elm School\n2004-2009 Driver, City Hospital\n\nHobbies\nChess"
XML = (
    "<cv><name>Ines Costa</name>\n\nWork\n<jobs>"
    "<job><years>2001-2004</years> <role>Nurse</role>, <employer>Elm School</employer></job>\n"
    "<job><years>2004-2009</years> <role>Driver</role>, <employer>City Hospital</employer></job>"
    "</jobs>\n\nHobbies\nChess</cv>"
)
