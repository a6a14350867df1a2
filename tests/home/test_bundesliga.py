import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.harness import run
from tests.rendering import MARKUP, active_parts
from tests.web import as_json

API = "https://api.openligadb.de"
CLUBS = ["FC Bayern München", "1. FC Köln", "Borussia Mönchengladbach", "Borussia Dortmund", "Bayer 04 Leverkusen"]
BAYERN, KOELN, GLADBACH, DORTMUND, _ = CLUBS


def match(home, away, days, score=None, finished=True):
    kickoff = days if isinstance(days, str) else (datetime.now(UTC) + timedelta(days)).isoformat()
    scores = [(2, *score), (1, 9, 9)] if score else []  # The half-time score comes last, and must not count.
    return {
        "leagueSeason": 2030,
        "matchDateTimeUTC": kickoff,
        "team1": {"teamName": home},
        "team2": {"teamName": away},
        "matchIsFinished": bool(score) and finished,
        "matchResults": [{"resultTypeID": kind, "pointsTeam1": a, "pointsTeam2": b} for kind, a, b in scores],
    }


def season(web, year, matches, played=True):
    table = [{"teamName": name, "points": (9 - n) * played, "matches": 3 * played} for n, name in enumerate(CLUBS)]
    web.add(f"{API}/getmatchdata/bl1/{year}", as_json(matches))
    web.add(f"{API}/getbltable/bl1/{year}", as_json(table if matches else []))


@pytest.fixture
def league(serve, web):
    web.add(f"{API}/getmatchdata/bl1", as_json([match(BAYERN, KOELN, 0)]))
    season(web, 2030, [match(KOELN, DORTMUND, 7), match(BAYERN, KOELN, -7, (3, 1))])
    return serve(MCP_TOOLS="bundesliga_table,bundesliga_team")


def test_the_table_is_of_the_season_that_the_current_matchday_names(league):
    lines = league.text("bundesliga_table").split("\n")
    assert lines[:2] == ["Bundesliga table, 2030/31:", f"1. {BAYERN}, 9 points from 3 games"]
    assert "OpenLigaDB" in lines[-1]


def test_a_club_is_found_by_what_people_call_it_with_one_download(league, web):
    names = {"koeln": KOELN, "Köln": KOELN, "Bayern Munich": BAYERN, "bayern": BAYERN, "Gladbach": GLADBACH}
    assert {name: league.data("bundesliga_team", team=name)["team"] for name in names} == names
    assert len(web.requests) == 3
    assert "Say which one" in league.error("bundesliga_team", team="Borussia")
    assert "No club like" in league.error("bundesliga_team", team="Real Madrid")


def test_a_club_has_its_place_its_results_from_its_own_side_and_its_fixtures(league):
    place, last, following, _ = league.text("bundesliga_team", team="Cologne").split("\n")
    assert place == f"{KOELN} is in place 2 in 2030/31, with 8 points from 3 games."
    assert last.startswith(f"Last: lost 1 to 3 away against {BAYERN}, ")
    assert following.startswith(f"Next: at home against {DORTMUND}, ")


def test_an_unfinished_match_is_not_called_final(league, web):
    season(web, 2030, [match(KOELN, BAYERN, -0.03, (1, 0), finished=False)])
    text = league.text("bundesliga_team", team="Köln")
    assert "Playing now: so far 1 to 0" in text
    assert "won" not in text


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="Windows does not read such a TZ")
def test_a_kickoff_is_in_local_time(league, web):
    season(web, 2030, [match(KOELN, BAYERN, "2098-03-01T23:30:00Z")])
    done = run(web, "call", "bundesliga_team", "team=Köln", MCP_TOOLS="all", TZ="CET-1")
    assert "Sunday 2 March 2098 at 00:30" in done.stdout


def test_after_the_last_match_the_table_is_final(league, web):
    season(web, 2030, [match(BAYERN, KOELN, -30, (3, 1))])
    season(web, 2031, [])
    assert league.text("bundesliga_table").startswith("Final Bundesliga table, 2030/31")
    assert "The season is over" in league.text("bundesliga_team", team="Köln")


def test_before_the_first_match_the_table_is_last_season_s(league, web):
    season(web, 2029, [match(BAYERN, KOELN, -60, (3, 1))])
    season(web, 2030, [match(KOELN, BAYERN, 30)], played=False)
    opening = league.text("bundesliga_table").split("\n")[0]
    assert opening.startswith("The 2030/31 season starts ")
    assert opening.endswith("Final Bundesliga table, 2029/30:")
    assert "no place in the 2030/31 table yet.\nNext: at home" in league.text("bundesliga_team", team="Köln")


def test_a_club_s_name_stays_text(league, web):
    season(web, 2030, [match(KOELN, MARKUP, 7), match(BAYERN, KOELN, -7, (3, 1))])
    web.add(f"{API}/getbltable/bl1/2030", as_json([{"teamName": name, "matches": 1} for name in (KOELN, MARKUP)]))
    for text in (league.text("bundesliga_table"), league.text("bundesliga_team", team="Köln")):
        assert ("a.test" in text, active_parts(text)) == (True, [])
