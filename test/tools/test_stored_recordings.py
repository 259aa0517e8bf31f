"""A recording of each released format still replays. Commit 4a34992 made the samples of format 1."""

import unittest

from harness import FERRY, SOURCE_DIR, ToolTest, needs_toolkit


class Recordings(ToolTest):
    def assert_replays(self, name, device):
        result = self.attempt(FERRY, "replay", SOURCE_DIR / "test/tools" / name, FERRY_DEVICE=device)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("result: the same as recorded", result.stdout + result.stderr)

    @needs_toolkit
    def test_format_1_with_a_gpu_image(self):
        self.assert_replays("recording-v1-gpu.ferry", "sim")

    def test_format_1_with_a_cpu_image(self):
        self.assert_replays("recording-v1-cpu.ferry", "cpu")


if __name__ == "__main__":
    unittest.main()
