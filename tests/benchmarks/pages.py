"""Every page, on small and large contests, and the time to the first page."""

import time
from statistics import median

from tests.benchmarks.fixtures import LARGE_ITEMS, LARGE_VOTES, heading, row, settle

_REPEATS = 21
_STARTS = 7
PAGES = {
    "Leaderboard": "/c/bench/leaderboard/",
    "Leaderboard, Bradley–Terry": "/c/bench/leaderboard/?order=bt",
    "Leaderboard, last page": "/c/bench/leaderboard/?page=999999",
    "Search, few matches": "/c/bench/leaderboard/?q=item+77",
    "Search, all match": "/c/bench/leaderboard/?q=item",
    "Search, no match": "/c/bench/leaderboard/?q=nothing",
    "Item": "/c/bench/items/7/",
    "Dashboard": "/manage/bench/",
    "Voting page": "/c/bench/",
    "Front page": "/",
    "Projector": "/c/bench/live/",
    "Owner's items": "/manage/bench/items/",
    "Voters": "/manage/bench/voters/",
    "Share": "/manage/bench/share/",
    "Settings": "/manage/bench/settings/",
    "Formula view": "/manage/bench/formulas/",
    "Ways to rank": "/manage/bench/methods/",
    "Admin: items": "/admin/ratings/item/",
    "Admin: votes": "/admin/ratings/vote/",
    "Leaderboard CSV": "/c/bench/leaderboard.csv",
}


def seconds_to_get(client, path):
    started = time.perf_counter()
    client.get(path).raise_for_status()
    return time.perf_counter() - started


def pages(fixtures):
    sizes = [(10, 200), (100, 2000), (10_000, 100_000)]
    sites = [*(fixtures.contest(*size) for size in sizes), fixtures.large()]
    clients = [site.start().admin() for site in sites]
    for site, client in zip(sites, clients, strict=True):
        # Twice, because the first visit to the voting page changes what the reports describe.
        for _ in range(2):
            for path in PAGES.values():
                client.get(path)
            settle(site)
    names = [f"{items:,} items" for items, _ in [*sizes, (LARGE_ITEMS, LARGE_VOTES)]]
    heading("Pages, in ms", "Page", *names, f"{LARGE_ITEMS:,} against 100")
    for name, path in PAGES.items():
        repeats = 3 if path.endswith(".csv") else _REPEATS
        runs = [[seconds_to_get(client, path) for client in clients] for _ in range(repeats)]
        times = [median(column) for column in zip(*runs, strict=True)]
        row(name, *(f"{1000 * each:.1f}" for each in times), f"{times[3] / times[1]:.1f}×")


def start(fixtures):
    ours, floor = fixtures.site().add_list("bench", 100), fixtures.floor()

    def seconds_to_first_page(site, path):
        client = site.client()
        started = time.perf_counter()
        site.start()
        client.get(path).raise_for_status()
        seconds = time.perf_counter() - started
        site.stop()
        return seconds

    runs = [
        (seconds_to_first_page(ours, "/"), seconds_to_first_page(floor, "/c/floor/"))
        for _ in range(_STARTS + 1)
    ]
    own, bare = (median(column) for column in zip(*runs[1:], strict=True))
    heading("From the command to the first page", "Facemash", "Floor", "Ratio")
    row(f"{own:.2f} s", f"{bare:.2f} s", f"{own / bare:.1f}×")
