/* Generates text from a GGUF model with llama.cpp's own chain, with libsampling as a link of a
 * chain, and with libsampling reading the logits in place, and times each. */
#include <sampling/llama.h>

#include <ctype.h>
#include <stdio.h>
#include <time.h>

enum {
    CONTEXT_SIZE = 1024,
    MOST_OUTPUT = 64,
    SEED = 42
};

/* The defaults of llama.cpp's tools. */
#define TOP_K 40
#define TOP_P 0.95F
#define MIN_P 0.05F
#define TEMPERATURE 0.8F

enum way {
    OWN_CHAIN,
    LINK,
    IN_PLACE,
    N_WAYS
};

static const char *const way_names[N_WAYS] = {"llama.cpp's chain", "libsampling, link",
                                              "libsampling, in place"};

struct session {
    struct llama_context *ctx;
    const struct llama_vocab *vocab;
    sampling_workspace *work;
    llama_token prompt[CONTEXT_SIZE - MOST_OUTPUT];
    int32_t n_prompt;
};

struct output {
    llama_token tokens[MOST_OUTPUT];
    size_t n_tokens;
    double seconds, sampler_seconds;
};

static void require(bool condition, const char *complaint)
{
    if (!condition) {
        fprintf(stderr, "%s\n", complaint);
        exit(1);
    }
}

/* `sampler` may be NULL. */
static void check(sampling_status status, const sampling_sampler *sampler)
{
    if (status != SAMPLING_OK)
        require(false, sampler ? sampling_sampler_error(sampler) : sampling_status_text(status));
}

static double now(void)
{
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static sampling_sampler *create_sampler(const struct session *session, int32_t top_k)
{
    sampling_sampler *sampler;
    check(sampling_sampler_create((size_t)llama_vocab_n_tokens(session->vocab), &sampler), NULL);
    check(sampling_set(sampler, SAMPLING_DIALECT, SAMPLING_DIALECT_LLAMA_CPP), sampler);
    check(sampling_set(sampler, SAMPLING_TOP_K, top_k), sampler);
    check(sampling_set(sampler, SAMPLING_TOP_P, TOP_P), sampler);
    check(sampling_set(sampler, SAMPLING_MIN_P, MIN_P), sampler);
    check(sampling_set(sampler, SAMPLING_TEMPERATURE, TEMPERATURE), sampler);
    check(sampling_set_seed(sampler, SEED), sampler);
    check(sampling_llama_set_end_tokens(sampler, session->vocab), sampler);
    check(sampling_prompt(sampler, session->prompt, (size_t)session->n_prompt), sampler);
    return sampler;
}

static void add_own_links(struct llama_sampler *chain, int32_t top_k)
{
    llama_sampler_chain_add(chain, llama_sampler_init_top_k(top_k));
    llama_sampler_chain_add(chain, llama_sampler_init_top_p(TOP_P, 0));
    llama_sampler_chain_add(chain, llama_sampler_init_min_p(MIN_P, 0));
    llama_sampler_chain_add(chain, llama_sampler_init_temp(TEMPERATURE));
    llama_sampler_chain_add(chain, llama_sampler_init_dist(SEED));
}

static void decode(struct session *session, llama_token *tokens, int32_t n_tokens)
{
    require(llama_decode(session->ctx, llama_batch_get_one(tokens, n_tokens)) == 0,
            "llama_decode failed");
    /* Otherwise the sampler's time would include the wait for a GPU. */
    llama_synchronize(session->ctx);
}

static struct output generate(struct session *session, enum way way, int32_t top_k)
{
    sampling_sampler *sampler = create_sampler(session, top_k);
    struct llama_sampler *chain = llama_sampler_chain_init(llama_sampler_chain_default_params());
    struct llama_sampler *link = NULL;
    if (way == OWN_CHAIN)
        add_own_links(chain, top_k);
    if (way == LINK) {
        check(sampling_llama_link_create(sampler, 0, &link), NULL);
        llama_sampler_chain_add(chain, link);
    }

    llama_memory_clear(llama_get_memory(session->ctx), true);
    decode(session, session->prompt, session->n_prompt);
    struct output output = {.n_tokens = 0};
    double start = now();
    while (output.n_tokens < MOST_OUTPUT) {
        llama_token *token = &output.tokens[output.n_tokens++];
        double sampler_start = now();
        if (way == IN_PLACE)
            check(sampling_llama_next(session->work, sampler, session->ctx, -1, token), sampler);
        else
            *token = llama_sampler_sample(chain, session->ctx, -1);
        if (link)
            check(sampling_llama_link_take_status(link), sampling_llama_link_sampler(link));
        output.sampler_seconds += now() - sampler_start;

        if (llama_vocab_is_eog(session->vocab, *token))
            break;
        decode(session, token, 1);
    }
    output.seconds = now() - start;
    llama_sampler_free(chain);
    sampling_sampler_destroy(sampler);
    return output;
}

static void print_text(const struct session *session, const struct output *output)
{
    static char text[MOST_OUTPUT * 256];
    int32_t size = llama_detokenize(session->vocab, output->tokens, (int32_t)output->n_tokens, text,
                                    sizeof text, false, false);
    /* A model may write control characters, which would act on the terminal. */
    for (int32_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)text[i];
        bool is_c1 = byte == 0xC2 && i + 1 < size && (unsigned char)text[i + 1] < 0xA0;
        i += is_c1;
        putchar(is_c1 || (iscntrl(byte) && byte != '\n' && byte != '\t') ? '?' : byte);
    }
    puts("\n");
}

static void compare_ways(struct session *session, const char *title, int32_t top_k)
{
    struct output outputs[N_WAYS];
    printf("%-24s %8s %10s %18s\n", title, "tokens", "tokens/s", "sampler us/token");
    for (enum way way = 0; way < N_WAYS; way++) {
        outputs[way] = generate(session, way, top_k);
        double n_tokens = (double)outputs[way].n_tokens;
        printf("%-24s %8.0f %10.1f %18.1f\n", way_names[way], n_tokens,
               n_tokens / outputs[way].seconds, outputs[way].sampler_seconds / n_tokens * 1e6);
    }
    /* llama.cpp has other random numbers, so its text differs. */
    require(memcmp(outputs[LINK].tokens, outputs[IN_PLACE].tokens, sizeof outputs->tokens) == 0,
            "libsampling's two ways drew different tokens");
    putchar('\n');
    print_text(session, &outputs[IN_PLACE]);
}

/* Puts the question in the model's chat template, if it has one that llama.cpp knows. */
static void set_prompt(struct session *session, const char *question)
{
    static char chat[CONTEXT_SIZE * 16];
    const char *template = llama_model_chat_template(llama_get_model(session->ctx), NULL);
    llama_chat_message message = {"user", question};
    int32_t size =
        template ? llama_chat_apply_template(template, &message, 1, true, chat, sizeof chat) : -1;
    require(size < (int32_t)sizeof chat, "The question is too long");
    const char *text = size < 0 ? question : chat;
    session->n_prompt = llama_tokenize(session->vocab, text, (int32_t)strlen(text), session->prompt,
                                       CONTEXT_SIZE - MOST_OUTPUT, true, true);
    require(session->n_prompt > 0, "The question is empty or too long");
}

static void log_errors(enum ggml_log_level level, const char *text, void *unused)
{
    (void)unused;
    if (level == GGML_LOG_LEVEL_ERROR)
        fputs(text, stderr);
}

int main(int argc, char **argv)
{
    int n_threads = argc > 3 ? atoi(argv[3]) : 1;
    require(argc >= 2 && argc <= 4 && n_threads >= 1 && n_threads <= GGML_MAX_N_THREADS,
            "usage: llama_generate MODEL.gguf [QUESTION [THREADS]]");
    llama_log_set(log_errors, NULL);
    llama_backend_init();
    struct llama_model *model = llama_model_load_from_file(argv[1], llama_model_default_params());
    require(model, "The model did not load");

    struct llama_context_params parameters = llama_context_default_params();
    parameters.n_ctx = CONTEXT_SIZE;
    parameters.n_threads = parameters.n_threads_batch = n_threads;
    struct session session = {.ctx = llama_init_from_model(model, parameters),
                              .vocab = llama_model_get_vocab(model)};
    require(session.ctx, "llama.cpp could not make a context");
    check(sampling_workspace_create((size_t)llama_vocab_n_tokens(session.vocab), &session.work),
          NULL);
    set_prompt(&session, argc > 2 ? argv[2] : "Explain how bread rises.");

    compare_ways(&session, "Default settings", TOP_K);
    compare_ways(&session, "Top-k off", 0);

    sampling_workspace_destroy(session.work);
    llama_free(session.ctx);
    llama_model_free(model);
    llama_backend_free();
    return 0;
}
