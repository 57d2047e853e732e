# Holds each device to the interpreter and to the others. A device that is not there is skipped.
add_executable(compare-graphs compare_graphs.c compare_programs.c random_graph.c random_wide.c)
add_executable(compare-games compare_games.c)
target_link_libraries(compare-graphs PRIVATE simul simul_settings)
target_link_libraries(compare-games PRIVATE simul simul_settings)

set(seed 4)
foreach(set IN LISTS SIMUL_ALL_SETS)
  math(EXPR seed "${seed} + 100")
  simul_add_test(graphs-${set} compare-graphs cpu:${set} ${seed} 16) # enough to cover every operation
  simul_add_test(games-${set} compare-games cpu:${set} cpu 333 60)
  set_tests_properties(graphs-${set} games-${set} PROPERTIES LABELS thorough)
endforeach()
simul_add_test(graphs compare-graphs cpu 204 16)
set_tests_properties(graphs PROPERTIES LABELS slow COST 60)
simul_add_test(games-interpreter compare-games cpu interpreter 9 30 connect_four:layout=hwc othello:size=6 hex:size=5 go:size=4)

add_subdirectory(cuda)
