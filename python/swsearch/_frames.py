from ._results import to_pandas as to_pandas
