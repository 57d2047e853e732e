/* Runs the system's C compiler on a kernel. No shell is involved, so paths may hold any characters. */
#include "tensor/runtime/cache.h"
#include "tensor/runtime/device.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum { MAX_ARGUMENTS = 48, NAME_ROOM = 16 };

typedef struct workshop {
  char folder[PATH_MAX - NAME_ROOM], source[PATH_MAX], object[PATH_MAX], log[PATH_MAX];
} workshop;

static bool is_program(const char *path, struct stat *facts) {
  return !stat(path, facts) && S_ISREG(facts->st_mode) && !access(path, X_OK);
}

/* Finds the compiler without running it. Its file's size and date stand for its version. */
static tn_status find_compiler(char path[PATH_MAX], tn_digest *identity, tn_error *error) {
  const char *name = getenv("SIMUL_CC"), *folders = getenv("PATH");
  struct stat facts;
  if (!name || !*name) name = "cc";
  snprintf(path, PATH_MAX, "%s", name);
  bool found = strchr(name, '/') && is_program(path, &facts);
  while (!found && !strchr(name, '/') && folders && *folders) {
    int length = (int)strcspn(folders, ":");
    found = snprintf(path, PATH_MAX, "%.*s/%s", length, folders, name) < PATH_MAX && is_program(path, &facts);
    folders += length + (folders[length] == ':');
  }
  if (!found)
    return tn_fail(error, TN_UNAVAILABLE,
                   "this needs a kernel that was not built in, but there is no C compiler '%s'; install one "
                   "(on Debian: apt-get install gcc libc6-dev), or name one in SIMUL_CC",
                   name);
  const int64_t version[] = {facts.st_size, facts.st_mtime};
  *identity = tn_digest_add(tn_digest_add((tn_digest){0}, path, strlen(path)), version, sizeof version);
  return TN_OK;
}

static tn_status spawn(char *const *arguments, const char *log, tn_error *error) {
  posix_spawn_file_actions_t actions;
  pid_t child = 0;
  int status = 0, failure = posix_spawn_file_actions_init(&actions);
  if (!failure) {
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    failure = posix_spawn(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
  }
  if (failure) return tn_fail(error, TN_UNAVAILABLE, "cannot start %s: %s", arguments[0], strerror(failure));
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (!status) return TN_OK;
  tn_bytes said = tn_read_file(log);
  tn_describe(error, TN_UNAVAILABLE, "%s failed to compile a kernel: %s", arguments[0],
              said.size ? said.data : "it gave no reason");
  free(said.data);
  return TN_UNAVAILABLE;
}

static tn_status build(workshop *shop, char *compiler, const char *source, const char *flags, tn_error *error) {
  if (!tn_write_file(open(shop->source, O_WRONLY | O_CREAT | O_CLOEXEC, 0600), source, strlen(source), "", 0))
    return tn_fail(error, TN_UNAVAILABLE, "cannot write %s: %s", shop->source, strerror(errno));
  char words[1024], *rest, *arguments[MAX_ARGUMENTS] = {compiler, shop->source, "-o", shop->object};
  int count = 4;
  snprintf(words, sizeof words, "%s -shared -fPIC -pipe", flags);
  for (char *word = strtok_r(words, " ", &rest); word && count < MAX_ARGUMENTS - 1; word = strtok_r(NULL, " ", &rest))
    arguments[count++] = word;
  return spawn(arguments, shop->log, error);
}

static void *open_module(const char *path) { return dlopen(path, RTLD_NOW | RTLD_LOCAL); }

static tn_status publish(const workshop *shop, tn_digest key, void **module, tn_error *error) {
  char path[PATH_MAX];
  tn_bytes object = tn_read_file(shop->object);
  *module = object.size && tn_cache_write(key, object, path) ? open_module(path) : NULL;
  free(object.data);
  if (!*module) *module = open_module(shop->object);
  return *module ? TN_OK : tn_fail(error, TN_UNAVAILABLE, "cannot load a compiled kernel: %s", dlerror());
}

static tn_status compile(char *compiler, const char *source, const char *flags, tn_digest key, void **module,
                         tn_error *error) {
  workshop shop;
  const char *temporary = getenv("TMPDIR");
  snprintf(shop.folder, sizeof shop.folder, "%s/simul-XXXXXX", temporary && *temporary ? temporary : "/tmp");
  if (!mkdtemp(shop.folder))
    return tn_fail(error, TN_UNAVAILABLE, "cannot make %s to compile in: %s; set TMPDIR", shop.folder, strerror(errno));
  snprintf(shop.source, PATH_MAX, "%s/kernel.c", shop.folder);
  snprintf(shop.object, PATH_MAX, "%s/kernel.so", shop.folder);
  snprintf(shop.log, PATH_MAX, "%s/log", shop.folder);
  tn_status status = build(&shop, compiler, source, flags, error);
  if (!status) status = publish(&shop, key, module, error);
  unlink(shop.source);
  unlink(shop.object);
  unlink(shop.log);
  rmdir(shop.folder);
  return status;
}

tn_status tn_load_source(const char *source, const char *flags, void **module, tn_error *error) {
  char compiler[PATH_MAX], path[PATH_MAX];
  tn_digest key;
  TN_TRY(find_compiler(compiler, &key, error));
  key = tn_digest_add(tn_digest_add(key, flags, strlen(flags)), source, strlen(source));
  tn_bytes cached = tn_cache_read(key, path);
  *module = cached.data ? open_module(path) : NULL;
  free(cached.data);
  return *module ? TN_OK : compile(compiler, source, flags, key, module, error);
}
