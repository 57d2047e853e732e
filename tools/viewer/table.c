/* What happens at one board: moving along its line, playing, and asking agents. */
#include "agents/agent.h"
#include "tools/viewer/app.h"

constexpr double ANSWER_SECONDS = 0.25;

/* With several people at one screen, it shows what the one to move may see. */
int view_viewer(const view_app *app) {
  const view_board *b = &app->table.board;
  if (!app->hides || !app->people || app->shelf.records) return SIM_EVERYBODY;
  if (!app->seats[b->to_play]) return b->to_play;
  int person = 0;
  while (app->seats[person]) person++;
  return person;
}

static bool is_agents_turn(const view_app *app) {
  const view_table *t = &app->table;
  return t->playing && !app->paused && t->board.ply == t->line.count && !t->board.reason &&
         app->seats[t->board.to_play];
}

bool view_may_move(const view_app *app) {
  int viewer = view_viewer(app);
  return !app->table.board.reason && !is_agents_turn(app) &&
         (viewer == SIM_EVERYBODY || viewer == app->table.board.to_play);
}

static tn_status find_analyst(view_app *app, const sim_agent **analyst, tn_error *error) {
  for (int seat = 0; seat < app->info->players && !*analyst; seat++)
    if (app->seats[seat] && app->seats[seat]->kind != SIM_RANDOM) *analyst = app->seats[seat];
  if (*analyst) return TN_OK;
  if (!app->analyst) app->analyst = sim_agent_create(app->game, "mcts:simulations=2000", NULL, error);
  if (!(*analyst = app->analyst)) app->table.overlay = VIEW_NO_OVERLAY;
  return *analyst ? TN_OK : error->status;
}

static tn_status ask(view_app *app, tn_error *error) {
  view_table *t = &app->table;
  const sim_agent *agent = is_agents_turn(app) ? app->seats[t->board.to_play] : NULL;
  bool analysing = !agent && t->overlay && view_may_move(app);
  t->has_thought = analysing && t->overlay == VIEW_POLICY && t->board.ply < t->recorded_plies &&
                   view_shelf_thought(&app->shelf, t->shelf_index, t->board.ply, &t->thought);
  tn_status status = analysing && !t->has_thought ? find_analyst(app, &agent, error) : TN_OK;
  t->thinking = agent;
  view_thinker_ask(&app->thinker, agent, &t->line, t->board.ply);
  return status;
}

/* Against a person, an agent's move waits just long enough to be seen as one. */
static tn_status go(view_app *app, int64_t ply, tn_error *error) {
  view_table *t = &app->table;
  double speed = view_plies_a_second(app);
  tn_status status = view_board_go(&t->board, &t->line, (int)SDL_clamp(ply, 0, t->line.count), error);
  if (status) t->line.count = t->board.ply;
  app->picture.viewer = view_viewer(app);
  sim_position_picture(app->game, t->board.position, &app->picture);
  view_list_options(app);
  t->scroll = -1;
  t->move_due = cli_now() + (app->people ? ANSWER_SECONDS : speed ? 1 / speed : 0);
  tn_status asking = ask(app, status ? &(tn_error){} : error);
  return status ? status : asking;
}

tn_status view_table_show(view_app *app, view_line line, int ply, tn_error *error) {
  view_table *t = &app->table;
  tn_status status = view_board_restart(&t->board, &line, error);
  if (!status) status = view_board_go(&t->board, &line, line.count, error);
  if (status) {
    view_line_free(&line);
    view_board_restart(&t->board, &t->line, &(tn_error){});
    if (app->at_table) go(app, t->line.count, &(tn_error){});
    return status;
  }
  view_line_free(&t->line);
  t->line = line;
  t->recorded_plies = -1;
  t->playing = !app->shelf.records;
  app->at_table = true;
  return go(app, ply, error);
}

tn_status view_table_show_record(view_app *app, int64_t index, tn_error *error) {
  view_line line;
  app->table.recorded_plies = -1;
  TN_TRY(view_shelf_line(&app->shelf, index = SDL_clamp(index, 0, app->shelf.games - 1), &line, error));
  TN_TRY(view_table_show(app, line, line.count, error));
  app->table.shelf_index = index;
  app->table.recorded_plies = line.count;
  return TN_OK;
}

/* A move that the line already has there keeps the rest of it. */
static tn_status play(view_app *app, int action, tn_error *error) {
  view_table *t = &app->table;
  int ply = t->board.ply;
  if (ply == t->line.count || t->line.moves[ply].action != action) {
    view_line_branch(&t->line, ply, action);
    t->recorded_plies = SDL_min(t->recorded_plies, ply - 1);
  }
  return go(app, ply + 1, error);
}

/* Back to where a person was last to move. */
static tn_status undo(view_app *app, tn_error *error) {
  view_table *t = &app->table;
  int ply = t->board.ply - 1;
  while (app->people && t->playing && ply > 0 && app->seats[t->line.moves[ply].mover]) ply--;
  if (ply < 0) return TN_OK;
  t->line.count = ply;
  t->recorded_plies = SDL_min(t->recorded_plies, ply - 1);
  app->paused |= !app->people;
  return go(app, ply, error);
}

static tn_status copy(view_app *app, tn_error *error) {
  if (view_viewer(app) != SIM_EVERYBODY)
    return tn_fail(error, TN_INVALID, "The position holds what an opponent keeps hidden.");
  cli_capture text;
  sim_position_print(app->game, app->table.board.position, cli_capture_open(&text));
  fclose(text.file);
  view_notify(app, SDL_SetClipboardText(text.text) ? SDL_GetError() : "The position is copied.");
  free(text.text);
  return TN_OK;
}

static tn_status paste(view_app *app, tn_error *error) {
  char *text = SDL_GetClipboardText();
  view_line line = view_line_new(app->request->number[CLI_SEED], app->table.line.origin.number);
  tn_status status = sim_position_parse(app->game, text, line.start = cli_allocate(app->info->position_bytes), error);
  SDL_free(text);
  app->paused |= !app->people;
  if (status) view_line_free(&line);
  return status ? status : view_table_show(app, line, 0, error);
}

tn_status view_table_do(view_app *app, view_command command, tn_error *error) {
  view_table *t = &app->table;
  int action = (int)command.amount;
  switch (command.verb) {
  case VIEW_PAUSE: return go(app, app->paused ? t->board.ply : t->line.count, error);
  case VIEW_GO_TO: return go(app, command.amount, error);
  case VIEW_GO_BY: return go(app, t->board.ply + command.amount, error);
  case VIEW_SPOT: action = view_may_move(app) ? view_click_spot(t, action) : -1; [[fallthrough]];
  case VIEW_PLAY: return action >= 0 && view_may_move(app) && t->board.legal[action] ? play(app, action, error) : TN_OK;
  case VIEW_UNDO: return undo(app, error);
  case VIEW_NEW_GAME:
    return view_table_show(app, view_line_new(app->request->number[CLI_SEED], t->line.origin.number + 1), 0, error);
  case VIEW_PAGE:
    return app->shelf.records ? view_table_show_record(app, t->shelf_index + command.amount, error) : TN_OK;
  case VIEW_OVERLAY:
    t->overlay = (t->overlay + 1) % VIEW_OVERLAYS;
    return t->overlay == VIEW_VISITS && t->has_thought && !app->shelf.records ? TN_OK : ask(app, error);
  case VIEW_PLANES: t->planes = !t->planes; return TN_OK;
  case VIEW_SCROLL:
    if (SDL_PointInRect(&app->pointer, &t->options_area)) t->option_scroll += action;
    else t->scroll = SDL_max((t->scroll < 0 ? t->board.ply / 2 : t->scroll) + action, 0);
    return TN_OK;
  case VIEW_COPY: return copy(app, error);
  case VIEW_PASTE: return paste(app, error);
  default: return TN_OK;
  }
}

tn_status view_table_attend(view_app *app, int *wait, tn_error *error) {
  view_table *t = &app->table;
  if (t->thinking) {
    tn_status status = view_thinker_poll(&app->thinker, &t->has_thought, &t->thought, error);
    t->thinking = !t->has_thought;
    if (status) return t->has_thought = false, status;
  }
  if (!t->has_thought || !is_agents_turn(app)) return TN_OK;
  if (cli_now() >= t->move_due) return play(app, t->thought.action, error);
  *wait = (int)(1000 * (t->move_due - cli_now())) + 1;
  return TN_OK;
}

cli_text view_status(const view_app *app) {
  const view_table *t = &app->table;
  const float *rewards = t->board.rewards;
  int reason = t->board.reason, players = app->info->players;
  if (t->board.ply == t->recorded_plies && t->board.ply == t->line.count)
    reason = view_shelf_result(&app->shelf, t->shelf_index, &rewards);
  if (!reason) return cli_format("Player %d %s", t->board.to_play, is_agents_turn(app) ? "is thinking" : "to move");
  const char *why = sim_reason_name(app->game, reason);
  int winner = sim_winner(rewards, players);
  if (reason == SIM_UNFINISHED || reason == app->info->truncation_reason) return cli_format("No result: %s", why);
  if (players == 1) return cli_format("Game over: %s", why);
  return winner < 0 ? cli_format("A draw: %s", why) : cli_format("Player %d wins: %s", winner, why);
}
