"""From a name to its bytes: folders, archives, CASC installs and tables. Also writing files safely."""
