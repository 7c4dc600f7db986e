"""The pieces of CASC, the storage of clients from 6.0 on. `files/casc.py` chains them together."""
