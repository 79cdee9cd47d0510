"""What several learners' optimisers share."""
