add_library(tandem ../grid/communicator.cpp)
target_include_directories(tandem PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(tandem PUBLIC MPI::MPI_CXX fmt::fmt)
