import { call, messageOf } from "./api.js";
import { byID, show } from "./dom.js";

const dialog = byID("confirm", HTMLDialogElement);
const reason = byID("reason", HTMLInputElement);
const refusal = byID("refusal", HTMLElement);
const go = byID("go", HTMLButtonElement);

/** @type {Record<Action, string>} */
const effects = {
  Approve: "The whole wave goes on past this pause.",
  Abort: "Every cluster rolls back to what it ran before.",
  Retry: "A new attempt starts at the first wave, with the spec as it is now.",
  Resume: "Steps open again.",
};

/**
 * Asks before deciding. The decision names what the board showed then, however long the question stays open.
 * @type {(action: Action, board: Board, done: (message: string) => void) => void}
 */
export function confirmAction(action, { namespace, name, status: { release, attempt, wave, step, promotion } }, done) {
  const isStart = action === "Approve" && !step;
  const place = isStart ? "the start of" : promotion ? "the pause after" : `step ${step} of`;
  const pause = action === "Approve" && wave ? `${place} wave ${wave} for ` : "";
  const effect = isStart ? "The change that the clusters hold goes to its first step." : effects[action];
  show(byID("confirm-title", HTMLElement), `${action} ${pause}release ${release}?`);
  show(byID("confirm-effect", HTMLElement), `${effect} This is attempt ${attempt} of ${namespace}/${name}.`);
  show(refusal);
  show(go, action);
  go.className = action;
  reason.value = "";
  byID("cancel", HTMLButtonElement).onclick = () => dialog.close();
  byID("confirm-form", HTMLFormElement).onsubmit = async (event) => {
    event.preventDefault();
    go.disabled = true;
    try {
      /** @type {{message: string}} */
      const answer = await call(`releases/${namespace}/${name}/decisions`, { action, attempt, wave, step, reason: reason.value });
      dialog.close();
      done(answer.message);
    } catch (error) {
      show(refusal, messageOf(error));
      if (!dialog.open) done(messageOf(error));
    }
    go.disabled = false;
  };
  dialog.showModal();
}
