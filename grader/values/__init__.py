"""Values as they travel, are walked and are shown."""
