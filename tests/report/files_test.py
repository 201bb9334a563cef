"""xhpl report, on the files of real runs and of made-up machines."""

import csv
import io
import re
import shutil
import unittest
from pathlib import Path
from xml.etree import ElementTree

from launch import XhplTest
from made_up import Machine, cluster, emulated, record, save

CONTRACT = {"min-gpu-gflops": 42_000}
SMALL = "--device cpu --threads 1"
MARK = "FP64 emulated with 14 moduli"
MARKUP = "=1+1<script>\"',&amp;"


class Page:
    """The page is also well-formed XML, so a strict parser reads it."""

    def __init__(self, text: str) -> None:
        self.root = ElementTree.fromstring(text)
        self.text = "".join(self.root.find("body").itertext())
        self.verdict = self.root.findtext(".//strong")
        self.sections = {section.findtext("h2"): section for section in self.root.iter("section")}
        self.captions = [caption.text for caption in self.root.iter("figcaption")]
        self.listings = [listing.text[1:] for listing in self.root.iter("pre")]

    def rows(self, section: str) -> list[dict[str, str]]:
        rows = []
        for table in self.sections[section].iter("table"):
            titles, *cells = ([cell.text or "" for cell in row] for row in table.iter("tr"))
            rows += [dict(zip(titles, row, strict=True)) for row in cells]
        return rows


class ReportTest(XhplTest):
    def page(self, arguments: str, status: int = 0) -> Page:
        self.log = self.shell(f"xhpl report {arguments} --html page.html", status)
        return Page(self.read("page.html"))

    def table(self, arguments: str, status: int = 0) -> list[dict[str, str]]:
        text = self.shell(f"xhpl report {arguments} --csv 2>/dev/null", status)
        return list(csv.DictReader(io.StringIO(text), strict=True))


class Runs(ReportTest):
    def test_real_sweep(self) -> None:
        self.write_input()
        self.shell(f"xhpl {SMALL} --json r.jsonl")
        tests = self.records("r.jsonl", "test")
        page = self.page("r.jsonl")
        self.assertEqual(page.verdict, "Passed")
        self.assertIn(f"Passed. {len(tests)} tests passed", self.log)
        self.assertIn(self.read("HPL.dat"), page.listings)
        self.assertFalse({"script", "link", "img", "iframe"} & {each.tag for each in page.root.iter()})
        self.assertNotRegex(self.read("page.html"), r'url\(|src=|href="[^#]')
        table = self.table("r.jsonl")
        for key in ("n", "nb", "gflops", "residual"):
            self.assertEqual([float(row[key]) for row in table], [test[key] for test in tests])
        self.assertEqual([row["start"] for row in table], [test["start"] for test in tests])

    def test_sweep_is_ranked_and_plotted(self) -> None:
        save(self.folder / "r.jsonl", cluster(1).sweep(36, repeats=3, detail=5))
        page = self.page("r.jsonl")
        best = page.rows("Settings, fastest first")[0]
        self.assertEqual((best["NB"], best["BCAST"], best["Tests"]), ("512", "1ringM", "3"))
        for chart in (
            "Rate,",
            "CPU share",
            "Power of the GPUs",
            "Hottest GPU",
            "Rate by NB",
            "Rate by BCAST",
        ):
            self.assertTrue(any(caption.startswith(chart) for caption in page.captions), chart)
        self.assertIn("W, GPUs only", page.text)

    def test_failed_test_gives_no_rate(self) -> None:
        node = cluster(1)
        failed = node.test(1, verdict="failed", gflops=987_654, residual="NaN")
        save(self.folder / "r.jsonl", [node.run("run", 2), node.test(0), failed, node.end()])
        page = self.page("r.jsonl")
        self.assertEqual(page.verdict, "Failed")
        self.assertNotIn("987.7", page.text + self.log)
        self.assertEqual(page.rows("Tests that did not pass")[0]["Residual"], "NaN")
        self.assertEqual(self.table("r.jsonl")[1]["gflops"], "")

    def test_only_a_whole_checked_run_has_passed(self) -> None:
        node = cluster(1)
        run, first, second, end = node.sweep(2)
        stop = record("interrupted", end=node.now(), signal="SIGTERM")
        for verdict, records in (
            ("Incomplete", [run, first, stop]),
            ("Incomplete", [run, first, end]),
            ("Incomplete", [run, first, second | {"verdict": "skipped"}, end]),
            ("Not checked", [run, first, second | {"verdict": "unchecked", "residual": None}, end]),
            ("Passed", [run, first, stop, node.run("run", kind="resumed"), second, record("new"), end]),
        ):
            save(self.folder / "r.jsonl", records)
            self.assertEqual(self.page("r.jsonl").verdict, verdict)

    def test_hot_node_is_on_top(self) -> None:
        save(self.folder / "r.jsonl", cluster(40, slow={("n0023", 1): 0.8}).sweep(1, detail=3))
        top = self.page("r.jsonl").rows("Nodes")[0]
        self.assertEqual(top["Host"], "n0023")
        self.assertRegex(top["Trouble"], "GPU 0000:37:00.0, serial .*thermal slowdown")

    def test_one_reading_is_not_plotted(self) -> None:
        for readings in (1, 2):
            save(self.folder / "r.jsonl", cluster(1).sweep(1, detail=readings))
            self.assertEqual("Rank 0's power, W" in self.page("r.jsonl").captions, readings > 1)

    def test_real_tuning(self) -> None:
        self.shell(f"xhpl tune {SMALL} -N 300 --budget 2s --json r.jsonl --output best.dat")
        page = self.page("r.jsonl")
        self.assertEqual(page.verdict, "Estimates only")
        self.assertIn(self.read("best.dat"), page.listings)
        self.assertEqual({row["gflops"] for row in self.table("r.jsonl")}, {""})

    def test_estimates_are_never_results(self) -> None:
        save(self.folder / "r.jsonl", cluster(1).tuning())
        page = self.page("r.jsonl")
        self.assertEqual(page.verdict, "Estimates only")
        self.assertIn("The best input\n", page.listings)
        for text in (page.text, self.log):
            self.assertEqual(re.findall(r".{5}43\.21", text), ["est. 43.21"])
        best = self.table("r.jsonl")[0]
        self.assertEqual((best["kind"], best["gflops"], best["estimated_gflops"]), ("estimate", "", "43210"))
        self.assertIn("no rate in common", self.page("r.jsonl --baseline r.jsonl").text)


class Acceptance(ReportTest):
    def test_accepted(self) -> None:
        save(self.folder / "r.jsonl", cluster(3).acceptance(CONTRACT))
        page = self.page("r.jsonl --signers 'Site,The vendor'")
        self.assertEqual(page.verdict, "Accepted")
        self.assertRegex(self.log, "Verdict: +accepted")
        self.assertEqual(list(page.sections)[:2], ["Criteria", "Nodes"])
        self.assertIn("min-gpu-gflops = 42000\n", page.listings)
        self.assertIn("The vendor", "".join(page.sections["Signatures"].itertext()))

    def test_slow_gpu_is_named_first(self) -> None:
        machine = cluster(40, slow={("n0031", 2): 0.9}, serials={("n0031", 2): "0324"})
        save(self.folder / "r.jsonl", machine.acceptance(CONTRACT))
        page = self.page("r.jsonl", 3)
        self.assertEqual(page.verdict, "Rejected")
        self.assertEqual(page.rows("Criteria")[0]["Outcome"], "Missed")
        self.assertEqual({row["Host"] for row in page.rows("Culprits")}, {"n0031"})
        self.assertEqual(page.rows("Nodes")[0]["Host"], "n0031")
        self.assertEqual(page.rows("GPUs")[0]["Serial"], "0324")
        gpus = [row for row in self.table("r.jsonl", 3) if row["kind"] == "gpu"]
        self.assertEqual(len(gpus), 160)
        self.assertEqual([row["serial"] for row in gpus if row["outcome"]], ["'0324"])

    def test_killed_run_is_incomplete(self) -> None:
        whole = save(self.folder / "r.jsonl", cluster(2).acceptance(CONTRACT, hours=12)).read_bytes()
        in_opening, in_last_hour = whole.index(b'"members"'), whole.rindex(b'"solves"')
        for text in (
            whole[:in_opening],
            whole[: whole.index(b"\n") + 1],
            whole + whole[:99],
            whole[:in_last_hour],
        ):
            (self.folder / "r.jsonl").write_bytes(text)
            page = self.page("r.jsonl", 3)
            self.assertEqual(page.verdict, "Incomplete")
        self.assertIn("r.jsonl ends in the middle of line", self.log)
        self.assertIn("11 h 00 min", page.text)
        self.assertIn("Burn-in", page.sections)

    def test_files_of_single_nodes_are_merged(self) -> None:
        def save_node(host: str) -> None:
            save(self.folder / f"{host}.jsonl", Machine([host]).acceptance(CONTRACT, one_of="n[1-4]"))

        save_node("n1")
        save_node("n3")
        (self.folder / "n2.jsonl").touch()
        self.assertIn("Absent or left out: n2, n4.", self.page("*.jsonl", 3).text)
        save_node("n2")
        save_node("n4")
        self.assertIn("from 4 results files", self.page(". n1.jsonl").text)
        (self.folder / "system.jsonl").touch()
        self.assertEqual(self.page(".", 3).verdict, "Incomplete")

    def test_baseline(self) -> None:
        save(self.folder / "old.jsonl", cluster(4).acceptance(CONTRACT))
        now = cluster(3, slow={("n0002", 0): 0.9}, serials={("n0003", 1): "NEW"}, driver="13.2")
        save(self.folder / "r.jsonl", now.acceptance(CONTRACT))
        rows = [
            " ".join(row.values())
            for row in self.page("r.jsonl --baseline old.jsonl", 3).rows("Since the baseline")
        ]
        for change in (
            r"n0002, GPU 0000:17:00.0 .* -(9|10)(\.\d)?%",
            r"GPU at 0000:37:00.0 \d+ NEW n0003",
            "CUDA driver 13.0.* driver 13.2.* n0001, n0002, n0003",
            "A node there missing n0004",
            "Each GPU alone met .* missed ",
        ):
            self.assertTrue(any(re.match(change, row) for row in rows), change)

    def test_page_stays_small_when_all_is_wrong(self) -> None:
        save(self.folder / "r.jsonl", cluster(300).acceptance({"min-gpu-gflops": 50_000}, solves=1))
        self.assertIn("1,000 more rows not shown", self.page("r.jsonl", 3).text)
        self.assertLess((self.folder / "page.html").stat().st_size, 500_000)


class Emulation(ReportTest):
    def setUp(self) -> None:
        super().setUp()
        save(self.folder / "native", cluster(1).sweep(3))
        save(self.folder / "14", emulated(cluster(1).sweep(3)))
        save(self.folder / "12", emulated(cluster(1).sweep(3), 12))

    def test_an_emulated_run_is_marked(self) -> None:
        page = self.page("14")
        self.assertEqual(page.verdict, "Passed, with emulated FP64")
        for text in (page.text, self.log):
            self.assertIn("not valid for TOP500", text)
            self.assertIn(f"Fastest test, {MARK}", text)
        self.assertIn(f"{MARK} in 93.5% of the flops", page.text)
        self.assertEqual(page.rows("Settings with emulated FP64, fastest first")[0]["Moduli"], "14")
        self.assertNotIn("mulat", self.page("native").text)

    def test_native_results_keep_their_own_best_and_ranking(self) -> None:
        self.page("native")
        [best] = re.findall("Fastest test: .*", self.log)
        page = self.page("14 native 12")
        self.assertEqual(page.verdict, "Passed, partly with emulated FP64")
        self.assertIn(best, self.log)
        self.assertEqual({row["File"] for row in page.rows("Settings, fastest first")}, {"native"})
        rows = page.rows("Settings with emulated FP64, fastest first")
        self.assertEqual({(row["File"], row["Moduli"]) for row in rows}, {("12", "12"), ("14", "14")})

    def test_the_table_has_a_kind_for_them(self) -> None:
        marks = [(row["kind"], row["moduli"], row["emulated_share"]) for row in self.table("native 14")]
        self.assertEqual(marks, 3 * [("test", "0", "0")] + 3 * [("emulated", "14", "0.935")])

    def test_a_baseline_compares_like_with_like(self) -> None:
        save(self.folder / "accept", cluster(1).acceptance(CONTRACT))
        for now, old in (("14", "native"), ("native", "14"), ("14", "12"), ("accept", "14")):
            self.assertIn("no rate in common", self.page(f"{now} --baseline {old}").text)
        rows = self.page("native 14 --baseline 14").rows("Since the baseline")
        self.assertEqual([row["Change"] for row in rows if MARK in row["Of"]], ["0%"] * len(rows))
        self.assertEqual(rows[0]["Of"], f"Whole system, {MARK}")

    def test_no_verdict_rests_on_an_emulated_result(self) -> None:
        records = list(cluster(1).acceptance(CONTRACT))
        save(self.folder / "accept", records)
        save(self.folder / "whole", emulated(records))
        save(self.folder / "tests", [records[0], *emulated(records[1:])])
        for files, cause in (
            ("whole", "cannot count toward acceptance criteria"),
            ("tests", "but its run has native FP64"),
            ("accept 14", "report them separately"),
        ):
            self.assert_one_error(self.shell(f"xhpl report {files}", 1), cause)


class FirstRelease(ReportTest):
    """version-1/ holds files from before emulation, with the host renamed. Never write them anew."""

    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(Path(__file__).parent / "version-1", self.folder, dirs_exist_ok=True)

    def test_files_open_whole_as_native_results(self) -> None:
        for name, verdict in (("sweep", "Passed"), ("accept", "Accepted"), ("tune", "Estimates only")):
            page = self.page(f"{name}.jsonl")
            self.assertEqual(page.verdict, verdict)
            self.assertNotIn("mulat", page.text)
        self.assertEqual(
            [(row["kind"], row["moduli"], float(row["gflops"])) for row in self.table("sweep.jsonl")],
            [("test", "0", test["gflops"]) for test in self.records("sweep.jsonl", "test")],
        )

    def test_sweeps_resume(self) -> None:
        for name, options, tests in (
            ("sweep.jsonl", "--nb 4 --repeat 2", 4),
            ("chosen.jsonl", "--nb auto", 2),
        ):
            self.shell(f"head -n 2 {name} >cut; xhpl {SMALL} -N 20,30 {options} --resume cut")
            self.assertEqual(self.records("cut", "test")[0], self.records(name, "test")[0])
            self.assertEqual(self.page("cut").verdict, "Passed")
            self.assertIn(f"{tests} tests passed", self.log)


class Safety(ReportTest):
    def test_text_stays_text(self) -> None:
        machine = Machine([MARKUP, "b\x1b[2J", "c"], slow={(MARKUP, 0): 0.5})
        save(self.folder / "r.jsonl", machine.acceptance(CONTRACT))
        title = "--title $'@x</title>\\xff'"
        page = self.page(f"r.jsonl {title}", 3)
        self.assertEqual(page.root.findtext(".//h1"), "@x</title>\ufffd")
        self.assertEqual(page.rows("Nodes")[0]["Host"], MARKUP)
        self.assertNotIn("\x1b", self.log)
        node = next(row for row in self.table(f"r.jsonl {title}", 3) if row["kind"] == "node")
        self.assertEqual((node["title"], node["host"]), ("'@x</title>\ufffd", "'" + MARKUP))

    def test_no_file_is_lost(self) -> None:
        before = save(self.folder / "r", cluster(1).sweep(1)).read_text()
        self.shell("ln -s r link; cp r old; echo earlier >target; ln -s target page.html")
        for arguments in ("r --html ./r", "r --html link", "old --baseline r --html r", "r --csv 2>&1 >>r"):
            self.assert_one_error(self.shell(f"xhpl report {arguments}", 1), "are both")
        self.assert_one_error(self.shell("xhpl report --html a.jsonl r", 1), "not a results file")
        self.assertEqual(self.read("r"), before)
        self.assertEqual(self.page("r").verdict, "Passed")
        self.assertEqual(self.read("target.1"), "earlier\n")
        self.assertIn("is kept as", self.log)

    def test_bad_input_is_named(self) -> None:
        run, test, end = cluster(1).sweep(1)
        save(self.folder / "run", [run, test, end])
        save(self.folder / "damaged", [run, test | {"gflops": []}, end])
        save(self.folder / "accept", cluster(1).acceptance({}))
        self.write_input()
        for arguments, cause in (
            ("", "name a results file"),
            ("missing", "cannot read missing"),
            ("/dev/null", "nothing to report"),
            (".", "no .jsonl file"),
            ("HPL.dat", "HPL.dat, line 1: this is not a results file"),
            ("damaged", "damaged, line 2"),
            ("accept run", "report them separately"),
        ):
            self.assert_one_error(self.shell(f"xhpl report {arguments} --html page.html", 1), cause)
        self.assertFalse((self.folder / "page.html").exists())
        self.assert_one_error(self.shell("xhpl report run --html /dev/full", 1), "cannot write to /dev/full")


if __name__ == "__main__":
    unittest.main()
