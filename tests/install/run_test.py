"""tools/run starts as many ranks as the run needs. It is given the build in BUILD, and builds nothing."""

import os
import shutil
import unittest

from scratch import SOURCE, ScratchTest


class Run(ScratchTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(SOURCE / "tools/setup", self.folder / "tools/setup")
        shutil.copy(SOURCE / "tools/run", self.folder / "tools")
        with (self.folder / "tools/setup/setup.sh").open("a") as setup:
            setup.write("provide() { :; }\nconfigure() { :; }\ncompile() { :; }\n")
        (self.folder / "build").symlink_to(os.environ["BUILD"])

    def launch(self, arguments):
        return self.run_command(self.folder / "tools/run", "--device", "cpu", *arguments.split())

    def test_grid_sets_the_ranks_whatever_else_is_asked(self):
        for others in "-N 100 --json a.jsonl --resume", "--trace=trace.json -N100 --nb=8":
            with self.subTest(others):
                log = self.launch(f"{others} -P 1,2 -Q 1")
                self.assertIn("starting 2 ranks", log)
                self.assertIn("2 tests completed and passed", log)

    def test_measured_size_still_gets_its_ranks(self):
        # The missing file ends the run before it measures.
        arguments = "--device cpu -N quick --nb auto -P 2 -Q 1 --resume absent.jsonl"
        log = self.run_command(self.folder / "tools/run", *arguments.split(), succeeds=False)
        self.assertIn("starting 2 ranks", log)

    def test_tune_and_accept_get_the_ranks_of_their_grids(self):
        shutil.copy(SOURCE / "hpl_dat/sweep.dat", self.folder / "HPL.dat")
        # A file that cannot be opened ends each of them before it measures.
        for arguments, ranks in {
            "tune -P2 -Q 1 --output absent/best.dat": 2,
            "accept -P 1 -Q 3 --config absent.conf": 3,
            "accept --config absent.conf --locate-faults HPL.dat": 4,
        }.items():
            with self.subTest(arguments):
                command = [self.folder / "tools/run", *arguments.split(), "--device", "cpu"]
                self.assertIn(f"starting {ranks} ranks", self.run_command(*command, succeeds=False))

    def test_dry_run_needs_one_rank(self):
        log = self.launch("-N 100 -P 2 -Q 2 --dry-run")
        self.assertIn("Memory needed", log)
        self.assertNotIn("starting", log)


if __name__ == "__main__":
    unittest.main()
