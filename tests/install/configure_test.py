"""A wrong setting in a Make file stops the build before anything is compiled, and is named."""

import shutil
import unittest

from scratch import SOURCE, ScratchTest


class Configure(ScratchTest):
    def refusal(self, *settings):
        build = f"build={self.folder}/build"
        return self.run_command("make", "-C", SOURCE, "configure", build, *settings, succeeds=False)

    def test_missing_folders(self):
        for variable, arch in ("MPdir", "mpich"), ("LAdir", "x86"), ("SYSROOTdir", "power8-cross"):
            with self.subTest(variable):
                log = self.refusal(f"arch={arch}", f"{variable}={self.folder}/absent")
                self.assertRegex(log, f"{variable} in a Make file. is '?{self.folder}/absent'?, which is no")

    def test_folders_without_the_library(self):
        for variable in "MPdir", "LAdir", "HWLOCdir", "CUDAdir":
            with self.subTest(variable):
                log = self.refusal("arch=x86-cuda", f"{variable}={self.folder}")
                self.assertIn(f"{variable} in a Make file) is {self.folder}, which does not hold", log)

    def test_missing_compiler(self):
        log = self.refusal("arch=x86", "CC=/absent/gcc/bin/gcc-16")
        self.assertIn("CC asks for the C++ compiler /absent/gcc/bin/g++-16,", log)

    @unittest.skipUnless(shutil.which("g++-12"), "needs an old compiler")
    def test_old_compiler(self):
        self.assertRegex(self.refusal("arch=x86", "CXX=g++-12"), r"is version 12\S+ Set CXX to g\+\+ 16")

    def test_unknown_name_lists_the_templates(self):
        self.assertIn("power8-cuda", self.refusal("arch=vax"))


if __name__ == "__main__":
    unittest.main()
