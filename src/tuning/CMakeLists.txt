add_library(tandem_tuning INTERFACE)
