package sampling

// #include "shim.h"
import "C"

func onRow(row Row, call func(work *C.sampling_workspace, n C.size_t) C.sampling_status) error {
	if err := row.requireDense(); err != nil {
		return err
	}
	w, err := takeWorkspace(row.length)
	if err != nil {
		return err
	}
	defer w.release()
	return w.check(call(w.raw, C.size_t(row.length)))
}

// Argmax returns the token of rank 1.
func Argmax(row Row) (int32, error) {
	token := C.int32_t(-1)
	err := onRow(row, func(work *C.sampling_workspace, n C.size_t) C.sampling_status {
		return C.go_argmax(work, row.logits, row.dtype, n, &token)
	})
	return int32(token), err
}

// Softmax writes a probability for each logit. Temperature 0 gives rank 1 all of it.
func Softmax(row Row, temperature float64, probs []float32) error {
	return softmax(row, temperature, false, probs)
}

// LogSoftmax writes the natural logarithm of each probability.
func LogSoftmax(row Row, temperature float64, logprobs []float32) error {
	return softmax(row, temperature, true, logprobs)
}

func softmax(row Row, temperature float64, logarithms bool, out []float32) error {
	return onRow(row, func(work *C.sampling_workspace, n C.size_t) C.sampling_status {
		return C.go_softmax(work, row.logits, row.dtype, n, C.double(temperature), oneIf(logarithms),
			cFloats(out), cLen(out))
	})
}

// LogSumExp returns ln of the sum of exp(logit / temperature). The temperature must be above 0.
func LogSumExp(row Row, temperature float64) (float64, error) {
	var sum C.double
	err := onRow(row, func(work *C.sampling_workspace, n C.size_t) C.sampling_status {
		return C.go_log_sum_exp(work, row.logits, row.dtype, n, C.double(temperature), &sum)
	})
	return float64(sum), err
}

// TopK finds the first k tokens and their logits; fewer if the others are at -Inf.
func TopK(row Row, k int, out *Ranked) error {
	if err := notNegative("k", k); err != nil {
		return err
	}
	k = min(k, row.length)
	return out.fill(k, func(ids *C.int32_t, logits *C.float) (count C.size_t, err error) {
		err = onRow(row, func(work *C.sampling_workspace, n C.size_t) C.sampling_status {
			return C.go_top_k(work, row.logits, row.dtype, n, C.size_t(k), ids, logits, &count)
		})
		return count, err
	})
}

// TopP finds the shortest prefix by rank whose mass reaches p, with its probabilities renormalised.
func TopP(row Row, temperature, p float64, out *Ranked) error {
	return out.fill(row.length, func(ids *C.int32_t, probs *C.float) (count C.size_t, err error) {
		err = onRow(row, func(work *C.sampling_workspace, n C.size_t) C.sampling_status {
			return C.go_top_p(work, row.logits, row.dtype, n, C.double(temperature), C.double(p),
				ids, probs, &count)
		})
		return count, err
	})
}
