// The editor's submission, which lasts as long as the browser's tab.
import { ask } from '../lib/dialog.js';
import { h } from '../lib/dom.js';
import { go } from '../lib/router.js';

let draft = JSON.parse(sessionStorage.draft ?? '{"submission": {"script": ""}}');

export const loadDraft = () => draft.submission;

/** Keeps a submission. One that is edited has work in it which exists nowhere else. */
export function saveDraft(submission, edited) {
  draft = { submission, edited };
  try {
    sessionStorage.draft = JSON.stringify(draft);
  } catch {
    sessionStorage.removeItem('draft'); // it is too large to outlast a reload, and an older one must not come back
  }
}

/** Resolves to whether the draft may be replaced, and asks if that would lose work. */
export const mayReplaceDraft = async () => !draft.edited || !draft.submission.script.trim() ||
  ask('Replace the script in the editor?', h('p', 'It has changes that you have not submitted.'), 'Replace it', undefined, 'danger');

export async function openInEditor(submission) {
  if (!await mayReplaceDraft()) return;
  saveDraft(submission, false);
  go('editor');
}
