/* Runs the system's C compiler on a kernel, or on a file. No shell is involved, so paths may hold any characters. */
#include "tensor/runtime/compile.h"

#include "tensor/runtime/cache.h"
#include "tensor/runtime/device.h"

#include <dirent.h>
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

enum { MAX_ARGUMENTS = 48, NAME_ROOM = 320 };

typedef struct workshop {
  const char *subject; /* for messages */
  char compiler[PATH_MAX], folder[PATH_MAX - NAME_ROOM];
  tn_digest key; /* of everything so far that the result depends on */
} workshop;

typedef struct file_path {
  char text[PATH_MAX];
} file_path;

static bool is_program(const char *path, struct stat *facts) {
  return !stat(path, facts) && S_ISREG(facts->st_mode) && !access(path, X_OK);
}

/* Finds the compiler without running it. Its file's size and date stand for its version. */
static tn_status find_compiler(workshop *shop, tn_error *error) {
  char *path = shop->compiler;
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
                   "this needs %s to be compiled, but there is no C compiler '%s'; install GCC 16, "
                   "or name a compiler in SIMUL_CC",
                   shop->subject, name);
  const int64_t version[] = {facts.st_size, facts.st_mtime};
  shop->key = tn_digest_add(tn_digest_add((tn_digest){}, path, strlen(path)), version, sizeof version);
  return TN_OK;
}

static void add_to_key(workshop *shop, const char *text) { shop->key = tn_digest_add(shop->key, text, strlen(text)); }

/* ---- A temporary folder ---- */

static file_path inside(const workshop *shop, const char *name) {
  file_path path;
  snprintf(path.text, sizeof path.text, "%s/%s", shop->folder, name);
  return path;
}

static tn_status make_folder(workshop *shop, tn_error *error) {
  const char *temporary = getenv("TMPDIR");
  snprintf(shop->folder, sizeof shop->folder, "%s/simul-XXXXXX", temporary && *temporary ? temporary : "/tmp");
  if (mkdtemp(shop->folder)) return TN_OK;
  return tn_fail(error, TN_UNAVAILABLE, "cannot make %s to compile in: %s; set TMPDIR", shop->folder, strerror(errno));
}

static void remove_folder(const char *path) {
  DIR *folder = opendir(path);
  for (const struct dirent *entry; folder && (entry = readdir(folder));) unlinkat(dirfd(folder), entry->d_name, 0);
  if (folder) closedir(folder);
  rmdir(path);
}

static tn_status write_text(const char *path, const char *text, tn_error *error) {
  if (tn_write_file(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), text, strlen(text), "", 0))
    return TN_OK;
  return tn_fail(error, TN_UNAVAILABLE, "cannot write %s: %s", path, strerror(errno));
}

static void erase_all(char *text, const char *word) {
  char *to = text;
  for (size_t length = strlen(word); *text;) {
    if (*text == *word && !strncmp(text, word, length)) text += length;
    else *to++ = *text++;
  }
  *to = 0;
}

/* ---- The compiler ---- */

/* What it said is cut at the end of a line, which is never within a character. */
static tn_status quote_compiler(const workshop *shop, tn_error *error) {
  tn_bytes said = tn_read_file(inside(shop, "log").text);
  tn_error cause;
  if (said.size) erase_all(said.data, inside(shop, "").text);
  tn_describe(&cause, TN_UNAVAILABLE, "%s failed to compile %s:\n%s", shop->compiler, shop->subject,
              said.size ? said.data : "it gave no reason");
  free(said.data);
  size_t length = strlen(cause.message);
  char *first = strchr(cause.message, '\n'), *last = strrchr(cause.message, '\n');
  if (last != first && (!last[1] || length + 1 == sizeof cause.message)) *last = 0;
  return tn_fail(error, TN_UNAVAILABLE, "%s", cause.message);
}

/* `first` is whole arguments, ending with NULL. `flags` and `more` are separated by spaces. */
static tn_status run(const workshop *shop, const char *const *first, const char *flags, const char *more,
                     tn_error *error) {
  char words[1024], *rest, *arguments[MAX_ARGUMENTS] = {(char *)shop->compiler};
  int count = 1;
  while (*first) arguments[count++] = (char *)*first++;
  snprintf(words, sizeof words, "%s %s", flags, more);
  for (char *word = strtok_r(words, " ", &rest); word && count < MAX_ARGUMENTS - 1; word = strtok_r(NULL, " ", &rest))
    arguments[count++] = word;

  file_path log = inside(shop, "log");
  posix_spawn_file_actions_t actions;
  pid_t child = 0;
  int status = 0, failure = posix_spawn_file_actions_init(&actions);
  if (!failure) {
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.text, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    failure = posix_spawn(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
  }
  if (failure) return tn_fail(error, TN_UNAVAILABLE, "cannot start %s: %s", arguments[0], strerror(failure));
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return status ? quote_compiler(shop, error) : TN_OK;
}

static void *open_module(const char *path) { return dlopen(path, RTLD_NOW | RTLD_LOCAL); }

static void *open_cached(const workshop *shop) {
  char path[PATH_MAX];
  tn_bytes cached = tn_cache_read(shop->key, path);
  void *module = cached.data ? open_module(path) : NULL;
  free(cached.data);
  return module;
}

/* `other` is a second file to link, or NULL. */
static tn_status build(const workshop *shop, const char *source, const char *other, const char *flags, const char *more,
                       void **module, tn_error *error) {
  char path[PATH_MAX];
  file_path output = inside(shop, "module.so");
  TN_TRY(run(shop, (const char *[]){source, "-o", output.text, "-shared", "-fPIC", "-pipe", other, NULL}, flags, more,
             error));
  tn_bytes object = tn_read_file(output.text);
  *module = object.size && tn_cache_write(shop->key, object, path) ? open_module(path) : NULL;
  free(object.data);
  if (!*module) *module = open_module(output.text);
  return *module ? TN_OK : tn_fail(error, TN_UNAVAILABLE, "cannot load %s: %s", shop->subject, dlerror());
}

/* ---- Kernels ---- */

tn_status tn_load_source(const char *source, const char *flags, void **module, tn_error *error) {
  workshop shop = {"a kernel"};
  TN_TRY(find_compiler(&shop, error));
  add_to_key(&shop, flags);
  add_to_key(&shop, source);
  *module = open_cached(&shop);
  if (*module) return TN_OK;
  TN_TRY(make_folder(&shop, error));
  file_path path = inside(&shop, "kernel.c");
  tn_status status = write_text(path.text, source, error);
  if (!status) status = build(&shop, path.text, NULL, flags, "-lm", module, error);
  remove_folder(shop.folder);
  return status;
}

/* ---- Files ---- */

static tn_status write_headers(const workshop *shop, const tn_header *headers, tn_error *error) {
  mkdir(inside(shop, "simul").text, 0700);
  for (; headers->name; headers++) {
    char name[NAME_ROOM - 1];
    snprintf(name, sizeof name, "simul/%s", headers->name);
    TN_TRY(write_text(inside(shop, name).text, headers->text, error));
  }
  return TN_OK;
}

/* The folder's name, which is new each time, is in the line markers. */
static tn_status add_preprocessed_to_key(workshop *shop, const char *path, tn_error *error) {
  tn_bytes text = tn_read_file(path);
  if (!text.data) return tn_fail(error, TN_UNAVAILABLE, "%s wrote nothing for %s", shop->compiler, shop->subject);
  size_t length = strlen(text.data);
  erase_all(text.data, strrchr(shop->folder, '/'));
  add_to_key(shop, text.data);
  shop->key = tn_digest_add(shop->key, text.data + length, text.size - length);
  free(text.data);
  return TN_OK;
}

/* What is compiled is the very text that was keyed, even if the file is saved meanwhile. But the compiler explains a
 * mistake better from the file itself. */
static tn_status load_file(workshop *shop, const tn_file_build *file, void **module, tn_error *error) {
  static const char linking[] = "-lm -Wl,-z,defs -Wl,-Bsymbolic";
  file_path source, text = inside(shop, "file.i"), assembly = inside(shop, "other.s");
  snprintf(source.text, sizeof source.text, "%s%s", strchr("-@", *file->path) ? "./" : "", file->path);
  TN_TRY(write_headers(shop, file->headers, error));
  TN_TRY(run(shop, (const char *[]){source.text, "-o", text.text, "-I", shop->folder, NULL}, file->flags, "-E", error));
  add_to_key(shop, file->flags);
  add_to_key(shop, linking);
  add_to_key(shop, file->assembly);
  TN_TRY(add_preprocessed_to_key(shop, text.text, error));
  *module = open_cached(shop);
  if (*module) return TN_OK;
  TN_TRY(write_text(assembly.text, file->assembly, error));
  tn_status status = build(shop, text.text, assembly.text, file->flags, linking, module, error);
  if (status) run(shop, (const char *[]){source.text, "-I", shop->folder, NULL}, file->flags, "-fsyntax-only", error);
  return status;
}

tn_status tn_load_file(const tn_file_build *file, void **module, tn_error *error) {
  workshop shop = {file->path};
  TN_TRY(find_compiler(&shop, error));
  TN_TRY(make_folder(&shop, error));
  tn_status status = load_file(&shop, file, module, error);
  remove_folder(inside(&shop, "simul").text);
  remove_folder(shop.folder);
  return status;
}
