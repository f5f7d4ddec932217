_target_: harness.learning.mining.preferences.MinePreferences
