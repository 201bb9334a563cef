"""Installs and packs the build in BUILD, and uses the result from outside."""

import os
import shutil
import unittest

from scratch import SOURCE, ScratchTest

BUILD, CMAKE, CPACK, MPIEXEC = (os.environ[name] for name in ("BUILD", "CMAKE", "CPACK", "MPIEXEC"))
HEADERS = [f"/usr/include/{name}" for name in ("fmt", "CLI", "nlohmann")]


class Package(ScratchTest):
    def pack(self, generator, pattern):
        self.run_command(CPACK, "--config", f"{BUILD}/CPackConfig.cmake", "-G", generator, "-B", self.folder)
        (package,) = self.folder.glob(pattern)
        return package

    def assert_benchmark_runs(self, prefix):
        log = self.run_command(prefix / "bin/xhpl", prefix / "share/tandem/hpl_dat/smoke.dat")
        self.assertIn("2 tests completed and passed", log)

    def test_install(self):
        prefix = self.folder / "prefix"
        self.run_command(CMAKE, "--install", BUILD, "--prefix", prefix)
        self.assert_benchmark_runs(prefix)
        self.assertIn(r"\-\-threshold", (prefix / "share/man/man1/xhpl.1").read_text())
        self.assertTrue((prefix / "share/doc/tandem/report.png").exists())
        self.assertEqual([path.name for path in (prefix / "include").iterdir()], ["tandem"])
        for file in prefix.rglob("*.cmake"):
            self.assertNotIn(f"{SOURCE}/src", file.read_text(), file)

    def test_xhpl_does_not_need_the_mpi_bindings_that_open_mpi_5_dropped(self):
        libraries = self.run_command("ldd", f"{BUILD}/xhpl")
        self.assertIn("libmpi", libraries)
        self.assertNotIn("libmpi_cxx", libraries)

    def test_archive_serves_an_outside_project(self):
        shutil.unpack_archive(self.pack("TGZ", "*.tar.gz"), self.folder / "unpacked")
        (prefix,) = (self.folder / "unpacked").iterdir()
        self.assert_benchmark_runs(prefix)

        shutil.copytree(SOURCE / "tests/install/consumer", self.folder / "consumer")
        self.run_command(CMAKE, "-S", "consumer", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.run_command(CMAKE, "--build", "build")
        self.assertIn("ranks 2, x 1 ", self.run_command(MPIEXEC, "-n", "2", "build/consumer") + " ")

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps") and shutil.which("file"), "needs dpkg-dev and file")
    def test_deb(self):
        package = self.pack("DEB", "*.deb")
        self.assertRegex(self.run_command("dpkg-deb", "--field", package, "Depends"), r"libc6 \(")
        self.run_command("dpkg-deb", "--extract", package, "root")
        self.assert_benchmark_runs(self.folder / "root/usr")

    @unittest.skipUnless(
        (SOURCE / ".git").exists() and all(map(os.path.isdir, HEADERS)), "needs git and Debian"
    )
    def test_source_package_knows_its_commit(self):
        shutil.unpack_archive(
            self.run_command(SOURCE / "tools/package/source", "."), self.folder / "unpacked"
        )
        (tree,) = (self.folder / "unpacked").iterdir()
        script = tree / "src/app/WriteBuildInfo.cmake"
        self.run_command(CMAKE, f"-DSOURCE_DIR={tree}", "-DOUTPUT=info.cpp", "-P", script)
        commit = self.run_command("git", "-C", SOURCE, "rev-parse", "--short=12", "HEAD")
        self.assertRegex((self.folder / "info.cpp").read_text(), f'"{commit}(-dirty)?"')


if __name__ == "__main__":
    unittest.main()
