"""From a name to its bytes: folders, archives, load order and file ids. And writing files safely."""
