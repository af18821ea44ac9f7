#include "draw/pass.h"

#include "edits/edits.h"
#include "maths.h"

sampling_status check_sampler(sampling_workspace *work, const sampling_sampler *sampler)
{
    if (sampler)
        return SAMPLING_OK;
    return work ? REFUSE(&work->error, "the sampler is NULL") : SAMPLING_INVALID_ARGUMENT;
}

static sampling_status check_step(const sampling_step *step, sampling_dtype dtype, size_t n_vocab,
                                  struct error *error)
{
    TRY(check_sized(step, sizeof *step, "sampling_step", error));
    if (!step->mask && step->n_mask_words)
        return REFUSE(error, "the mask is NULL, but has %zu words", step->n_mask_words);
    if (!step->ids && (step->id_stride || step->logit_stride))
        return REFUSE(error, "strides need a row that is a list, but ids is NULL");
    if ((step->id_stride && step->id_stride < sizeof *step->ids) ||
        (step->logit_stride && step->logit_stride < dtype_size(dtype)))
        return REFUSE(error, "a stride is in bytes, and must be 0 or at least an element's size");
    if (!step->biases && step->n_biases)
        return REFUSE(error, "the one-step biases are NULL");
    struct list_input bias = {step->bias_ids, step->n_biases, NULL, step->biases, step->n_biases};
    return list_check(&bias, n_vocab, "one-step bias", error);
}

static sampling_status read_position(struct pass *pass, const struct position *position)
{
    sampling_sampler *sampler = pass->sampler;
    struct row *row = &pass->row;
    *row = position->row;
    pass->step = (sampling_step){0};
    pass->logprobs = position->logprobs;
    if (position->step) {
        TRY(check_step(position->step, row->dtype, sampler->n_vocab, &sampler->error));
        pass->step = *position->step;
        row->ids = pass->step.ids;
        row->id_stride = max_size(pass->step.id_stride, sizeof(int32_t));
        row->logit_stride = max_size(pass->step.logit_stride, dtype_size(row->dtype));
    }
    return pass->logprobs ? check_logprobs(pass->logprobs, sampler->n_vocab, &sampler->error)
                          : SAMPLING_OK;
}

static sampling_status open_edited(struct pass *pass, size_t n_needed)
{
    sampling_sampler *sampler = pass->sampler;
    TRY(view_open(pass->view, &pass->row, sampler->n_vocab, &sampler->error));
    pass->view->n_needed = n_needed;
    edit_view(pass->view, &sampler->settings, &sampler->history, &pass->step);
    view_scan(pass->view);
    return SAMPLING_OK;
}

static sampling_status prepare_pass(struct pass *pass, sampling_workspace *work,
                                    sampling_sampler *sampler, const struct position *position)
{
    TRY(check_sampler(work, sampler));
    const struct settings *settings = &sampler->settings;
    pass->sampler = sampler;
    TRY(read_position(pass, position));
    TRY(workspace_check_row(work, &pass->row, sampler->n_vocab, &sampler->error));
    if (setting_number(settings, SAMPLING_THINKING_BUDGET) >= 0 &&
        !setting_list(settings, SAMPLING_THINKING_END)->n_ids)
        return REFUSE(&sampler->error, "thinking_budget needs thinking_end, the tokens to force");

    pass->view = &work->view;
    pass->context = (struct stage_context){
        .settings = settings,
        .feedback = history_feedback(&sampler->history),
        .random = {.seed = settings->values[SAMPLING_SEED].whole,
                   .stream = settings->values[SAMPLING_STREAM].whole,
                   .position = history_n_output(&sampler->history),
                   .retry = pass->step.retry,
                   .purpose = PURPOSE_DRAW},
        .n_vocab = sampler->n_vocab,
        .temperature = setting_number(settings, SAMPLING_TEMPERATURE),
    };
    return SAMPLING_OK;
}

sampling_status pass_begin(struct pass *pass, sampling_workspace *work, sampling_sampler *sampler,
                           const struct position *position)
{
    TRY(prepare_pass(pass, work, sampler, position));
    TRY(open_edited(pass, 0));
    return survivors_open(&pass->survivors, pass->view, &sampler->error);
}

void pass_run_stage(struct pass *pass, size_t index)
{
    const struct settings *settings = pass->context.settings;
    sampling_setting stage = (sampling_setting)settings->order[index];
    if (survivors_are_decided(&pass->survivors))
        return;
    bool is_shut_out =
        mirostat_is_alone(settings) && stage != SAMPLING_TEMPERATURE && stage != SAMPLING_MIROSTAT;
    if (!is_shut_out)
        setting_row(stage)->stage(&pass->survivors, &pass->context);
}

/* How many tokens the stages look at, if they begin with a cut by rank; else 0. */
static size_t count_needed_tokens(const struct settings *settings)
{
    for (size_t index = 0; index < settings->n_stages && !mirostat_is_alone(settings); index++) {
        sampling_setting stage = (sampling_setting)settings->order[index];
        if (stage == SAMPLING_TEMPERATURE) {
            if (setting_is_on(settings, SAMPLING_DYNATEMP_RANGE))
                return 0;
            if (setting_number(settings, stage) == 0)
                return 1;
        } else if (!setting_is_default(settings, stage)) {
            return stage == SAMPLING_TOP_K ? setting_size(settings, stage) : 0;
        }
    }
    return 0;
}

sampling_status pass_through_stages(struct pass *pass, sampling_workspace *work,
                                    sampling_sampler *sampler, const struct position *position)
{
    TRY(prepare_pass(pass, work, sampler, position));
    TRY(open_edited(pass, min_size(count_needed_tokens(&sampler->settings), sampler->n_vocab)));
    if (!view_has_needed_tokens(pass->view))
        TRY(open_edited(pass, 0));
    TRY(survivors_open(&pass->survivors, pass->view, &sampler->error));
    for (size_t index = 0; index < sampler->settings.n_stages; index++)
        pass_run_stage(pass, index);
    return SAMPLING_OK;
}

/* The row opened once already, so neither of these can fail. */
void pass_restore_edited(struct pass *pass)
{
    if (pass->view->altered)
        (void)open_edited(pass, 0);
}

void pass_restore_raw(struct pass *pass)
{
    struct view *view = pass->view;
    if (!view->altered && !view->allowed && view->logits == pass->row.logits)
        return;
    (void)view_open(view, &pass->row, view->n_vocab, &pass->sampler->error);
    view_scan(view);
    view_hide_nans(view);
    view->altered = true;
}

sampling_status pass_end(struct pass *pass, int32_t token)
{
    /* What the scan saw was gone when it was looked for. */
    if ((uint32_t)token >= pass->view->n_vocab)
        return REFUSE(&pass->sampler->error, "the row was written to during the call");
    const struct settings *settings = pass->context.settings;
    struct note note = {token, -1, -1};
    if (setting_is_on(settings, SAMPLING_MIROSTAT)) {
        struct rescaling to_logprob = survivors_logprob_rescaling(&pass->survivors);
        float logprob = rescale_logit(survivors_logit_of(&pass->survivors, token), &to_logprob);
        note.surprise = fmax(-logprob * LOG2_E, 0);
    }
    pass_report(pass, token);
    if (pass->context.reweighted) {
        pass_restore_edited(pass);
        float logit = view_get(pass->view, token);
        note.original_probability =
            portable_exp(rescale_logit(logit, &pass->context.original_logprobs));
    } else if (adaptive_p_is_on(settings)) {
        /* The stage was passed over because only this token was left. */
        note.original_probability = 1;
    }
    pass->sampler->note = note.surprise >= 0 || note.original_probability >= 0 ? note : NO_NOTE;
    return SAMPLING_OK;
}
