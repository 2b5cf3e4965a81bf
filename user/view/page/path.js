// SPDX-License-Identifier: GPL-2.0
// The critical path: where its time goes, the code on it that has no measured gain, and its locks.

const NOTABLE_SHARE = 0.05, LISTED_SHARE = 0.001;
const TIME_NAMES = { cpu: 'CPU', other: 'other waits' };

// The median has no path of its own.
function pathOf(answer) {
	const measure = answer?.measure === 'p50' ? 'latency' : answer?.measure;

	return report.paths.find(path => path.point === answer?.point && path.measure === measure);
}

function paragraphs(sentences) {
	return sentences.map(sentence => element('p', {}, plain(sentence)));
}

function partBars(path) {
	return element('dl', {}, ...Object.entries(path.parts)
		.filter(([, share]) => share >= 0.005)
		.sort((a, b) => b[1] - a[1])
		.map(([part, share]) => element('div', {}, element('dt', {}, report.part_names[part]),
			element('dd', {}, percent(share, 0), bar(share, 'samples')))));
}

function timeText(target) {
	return Object.entries(target.time ?? {}).filter(([, part]) => part >= 0.005)
		.map(([kind, part]) => `${TIME_NAMES[kind] ?? kind} ${percent(part, 0)}`).join(', ');
}

function shareRow(target) {
	return element('tr', {},
		element('td', { class: 'code' }, element('div', {}, nameOf(target) + functionName(target)),
			element('div', {}, plain(target.object ?? ''))),
		element('td', {}, percent(target.critical_share), bar(target.critical_share, 'samples')),
		element('td', {}, timeText(target)));
}

function shareTable(path, results) {
	const keyOf = one => `${one.target} ${one.object} ${one.build_id ?? one.checksum}`;
	const measured = new Set(results.map(keyOf));
	const targets = path.targets.filter(one => one.may_lead && !measured.has(keyOf(one)) &&
		one.critical_share >= (results.length ? NOTABLE_SHARE : LISTED_SHARE));

	if (!targets.length)
		return [];
	return [element('p', { class: 'aside' },
			'No gain is measured for this code. Its share of the critical path is a first estimate.'),
		element('table', {},
			element('thead', {}, element('tr', {}, ...['Code', 'Share of the path', 'Its time']
				.map(title => element('th', {}, title)))),
			element('tbody', {}, ...targets.map(shareRow)))];
}

function showPath(answer, results) {
	const path = pathOf(answer), sentences = answer?.path_sentences ?? [];
	const locks = path?.locks.filter(lock => lock.sentences.length) ?? [];

	// The bars say what the first sentence does.
	byId('path').replaceChildren(...path ?
		[element('p', {}, 'The critical path\'s time goes to'), partBars(path),
			...paragraphs(sentences.slice(1))] : paragraphs(sentences));
	byId('shares').replaceChildren(...path ? shareTable(path, results) : []);
	byId('locks').replaceChildren(...locks.map(lock => element('div', {}, ...paragraphs(lock.sentences))));
}
