# A user's project, which knows Simul only as an installed package.
cmake_minimum_required(VERSION 4.4)
project(outside LANGUAGES C)
find_package(simul REQUIRED)
add_executable(example "${EXAMPLE}")
target_link_libraries(example PRIVATE simul::simul)

# Two games in one program. The second needs the program's own include folders and definitions.
add_executable(built-in built_in.c)
target_compile_options(built-in PRIVATE -Wall -Werror)
target_include_directories(built-in PRIVATE "${RULES}")
target_compile_definitions(built-in PRIVATE RULES_FILE=<goofspiel.c>)
simul_add_game(built-in "${RULES}/quoridor.c" SETS ${SET})
simul_add_game(built-in included.c NAME bidding SETS ${SET})
