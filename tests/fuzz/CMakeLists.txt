ferry_program(ferry_fuzz main.cpp targets.cpp)
target_include_directories(ferry_fuzz PRIVATE ..)
target_link_options(ferry_fuzz PRIVATE -fsanitize=fuzzer)
