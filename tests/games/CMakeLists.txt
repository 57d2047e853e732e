# The naive rules that the games are held to, and the comparisons with other engines.
target_sources(test-games PRIVATE naive.c naive_games.c naive_go.c)

add_executable(stream-games stream_games.c)
target_link_libraries(stream-games PRIVATE simul simul_settings)
add_executable(list-turns list_turns.c)
target_link_libraries(list-turns PRIVATE simul simul_settings)
add_executable(replay-moves replay_moves.c)
target_link_libraries(replay-moves PRIVATE simul simul_settings)
if(no_pytest)
  return()
endif()
file(GLOB comparisons CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS comparisons)
  get_filename_component(name "${file}" NAME_WE)
  string(REPLACE test_ peer- name ${name})
  simul_add_pytest(${name} "${file}" "SIMUL_STREAM_GAMES=$<TARGET_FILE:stream-games>" "SIMUL_LIST_TURNS=$<TARGET_FILE:list-turns>"
    "SIMUL_REPLAY_MOVES=$<TARGET_FILE:replay-moves>")
  # pytest exits with 5 when the whole file is skipped.
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 5 LABELS peer)
endforeach()
set_tests_properties(peer-pgx peer-shogi peer-backgammon peer-spiel_boards PROPERTIES LABELS thorough)
