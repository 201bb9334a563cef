"""tune's search on metered power, with a made-up GPU that sleeps through its work and draws 300 W."""

import unittest

from launch import XhplTest

METERED = "LD_LIBRARY_PATH=$FAULTY_NVML:$LD_LIBRARY_PATH FAULT_GPUS=1 FAULT_GFLOPS=1 FAULT_WATTS=300"


class PowerTest(XhplTest):
    def test_settings_race_on_the_metered_power(self) -> None:
        options = "-N 1700 --objective efficiency --max-watts 400 --budget 20 --json r.jsonl"
        log = self.shell(f"{METERED} xhpl tune {options}")
        self.assertRegex(log, "Metered: +GPUs")
        self.assertRegex(log, r"Trial 2, CPU share 0: ~[\d.]+ GFLOP/s at \d+ W")
        (tuning,) = self.records("r.jsonl", "tuning")
        raced = [row for row in tuning["ranking"] if row["trials"] > 0]
        self.assertGreater(len(raced), 1)
        for row in raced:
            self.assertGreaterEqual(row["estimated_watts"], 290)
            self.assertFalse(row["over_limit"])
        self.assertEqual(tuning["hpl_dat"], self.read("HPL.dat"))


if __name__ == "__main__":
    unittest.main()
