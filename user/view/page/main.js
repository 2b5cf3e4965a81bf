// SPDX-License-Identifier: GPL-2.0
// The page's state: which ranking, in what order, filtered by what, and which line is chosen.

const byId = id => document.getElementById(id);
const report = JSON.parse(byId('report').textContent);
const state = { sort: 'rank', reversed: false, results: [], shown: [], chosen: null };

const KINDS = {
	'worth optimising': 'worth', 'too little data': 'thin', 'no effect': 'none',
	contention: 'contention',
};
const MEASURES = { throughput: 'throughput', latency: 'mean latency', p50: 'p50', p99: 'p99' };
const ORDERS = {
	rank: (a, b) => a.rank - b.rank,
	name: (a, b) => nameOf(a).localeCompare(nameOf(b), 'en', { numeric: true }),
	gain: (a, b) => b.gain - a.gain,
	samples: (a, b) => shareOf(b) - shareOf(a),
	verdict: (a, b) => a.verdict.localeCompare(b.verdict),
};
const LARGEST_FIRST = new Set(['gain', 'samples']);
const severalBinaries = new Set(report.results.map(one => `${one.object} ${one.build_id}`)).size > 1;

// Control characters are spelled out, and so are those that would reorder the text around them.
function plain(text) {
	return text.replace(/[^\P{C}\t]/gu, c => `\\u${c.codePointAt(0).toString(16).padStart(4, '0')}`);
}

function baseName(path) {
	return path.slice(path.lastIndexOf('/') + 1);
}

function nameOf(location) {
	return plain(location.line ? `${baseName(location.file)}:${location.line}` : location.file);
}

// With all that it calls, where the profile has stacks.
function shareOf(result) {
	return result.total_share ?? result.sample_share;
}

function shareText(result) {
	if (result.total_share !== null)
		return `${percent(result.self_share)}\u00a0self, ${percent(result.total_share)}\u00a0total`;
	return result.sample_share === null ? 'unknown' : percent(result.sample_share);
}

function functionName(result) {
	const name = result.in_function;

	return name && !name.startsWith('binary:') ? ` in ${plain(name.slice(name.indexOf(':') + 1))}` : '';
}

function ownText(result) {
	const own = result.source.find(pair => pair[0] === result.line);

	return own ? plain(own[1].trim()) : '';
}

function row(result) {
	const kind = KINDS[result.verdict];
	const program = severalBinaries && result.object ? `${plain(baseName(result.object))}  ` : '';
	const node = element('tr', { tabindex: -1 },
		element('td', { class: 'number' }, result.rank),
		element('td', { class: 'code' }, element('div', {}, nameOf(result) + functionName(result)),
			element('div', {}, program + ownText(result))),
		element('td', { class: kind }, signed(result.gain), bar(2 * result.gain, kind)),
		element('td', {}, shareText(result),
			bar(shareOf(result), 'samples')),
		element('td', { class: `verdict ${kind}`, title: result.reason }, result.verdict_words));

	node.addEventListener('click', () => choose(result, true));
	return node;
}

function sourceBlock(result) {
	if (!result.source.length)
		return element('p', { class: 'aside' },
			result.line ? 'No source text. To find it: cozctl report --source-map OLD=NEW' : '');
	return element('pre', { tabindex: 0 }, ...result.source.map(([number, text]) =>
		element('span', { class: number === result.line ? 'here' : '' },
			element('span', { class: 'number' }, number), element('span', {}, plain(text)))));
}

function facts(result) {
	const sentences = [`${signed(result.gain)} if 50% faster (95% interval ` +
		`${signed(result.gain_low)} to ${signed(result.gain_high)}), ` +
		`from ${result.experiments} experiments.`];

	sentences.push(`Verdict: ${result.verdict_words} (${result.reason}).`);
	if (result.plateau)
		sentences.push(`Levels off at ${percent(result.plateau.gain)}.`);
	if (result.phase_share < 0.8)
		sentences.push('It ran in only part of the run; its gain is scaled to the whole.');
	return sentences.join(' ');
}

function showDetail(result) {
	const build = result.build_id || result.checksum;
	const origin = [result.file, result.object, severalBinaries && build && `build ${build.slice(0, 8)}`];

	byId('detail').replaceChildren(
		element('h2', {}, nameOf(result)),
		element('p', { class: 'aside' }, facts(result)),
		element('p', { class: 'aside' }, plain(result.context)),
		element('p', { class: 'aside' }, plain(result.time_words)),
		chart(result, KINDS[result.verdict]),
		element('p', { class: 'aside' }, 'Dots are experiments, and rings the estimate at each speedup. ' +
			'The band joins their 95% intervals. The dashes are what its share of samples would suggest.'));
	byId('source').replaceChildren(
		element('p', { class: 'aside' }, plain(origin.filter(Boolean).join(' \u00b7 '))),
		sourceBlock(result));
}

function choose(result, takesFocus) {
	state.chosen = result;
	byId('detail').hidden = byId('source').hidden = !result;
	state.shown.forEach((one, index) => {
		const node = byId('rows').children[index];

		node.tabIndex = one === result ? 0 : -1;
		node.ariaCurrent = one === result ? 'true' : null;
		if (one === result && takesFocus)
			node.focus();
	});
	if (result)
		showDetail(result);
}

function showRows() {
	const words = byId('search').value.toLowerCase().split(/\s+/);
	const textOf = one => `${one.file}:${one.line} ${one.object || ''} ${one.context} ${ownText(one)} ${one.verdict_words}`;
	const descends = state.reversed !== LARGEST_FIRST.has(state.sort);

	state.shown = state.results
		.filter(one => words.every(word => textOf(one).toLowerCase().includes(word)))
		.sort((a, b) => ORDERS[state.sort](a, b) * (state.reversed ? -1 : 1));
	byId('rows').replaceChildren(...state.shown.map(row));
	byId('count').textContent = `${state.shown.length} of ${state.results.length} shown. ` +
		'The arrow keys move through them.';
	for (const button of document.querySelectorAll('[data-sort]'))
		button.parentNode.ariaSort = button.dataset.sort !== state.sort ? null :
			descends ? 'descending' : 'ascending';
	choose(state.shown.includes(state.chosen) ? state.chosen : state.shown[0], false);
}

function showRanking() {
	const answer = report.answers[byId('ranking').selectedIndex];
	const [first, ...rest] = answer ? answer.sentences : ['There is no gain to show: see the notes.'];

	byId('answer').replaceChildren(element('h1', {}, plain(first)), ...paragraphs(rest));
	state.results = report.results
		.filter(one => one.point === answer.point && one.measure === answer.measure)
		.map((one, index) => ({ ...one, rank: index + 1 }));
	byId('panes').hidden = !state.results.length;
	showPath(answer, state.results);
	showRows();
}

function showNotes() {
	const notes = [
		...report.points.filter(point => point.rate_limited_runs)
			.map(point => `${point.name} was rate-limited. ${point.remedy}`),
		...report.spin_waits.map(line =>
			`${nameOf(line)} is a spin-wait or a background loop. ${line.remedy}`),
		...report.kernel?.sentences ?? [],
		...report.notes,
	];

	if (report.embedded.length)
		notes.push(`This page holds lines of: ${report.embedded.join(', ')}`);
	byId('notes').replaceChildren(...notes.map(note => element('p', {}, plain(note))));
}

function onRowKey(event) {
	const at = state.shown.indexOf(state.chosen);
	const next = state.shown[{
		ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: state.shown.length - 1,
	}[event.key]];

	if (!next)
		return;
	event.preventDefault();
	choose(next, true);
}

function listen() {
	byId('ranking').addEventListener('change', showRanking);
	byId('search').addEventListener('input', showRows);
	byId('rows').addEventListener('keydown', onRowKey);
	for (const button of document.querySelectorAll('[data-sort]'))
		button.addEventListener('click', () => {
			state.reversed = state.sort === button.dataset.sort && !state.reversed;
			state.sort = button.dataset.sort;
			showRows();
		});
	document.addEventListener('keydown', event => {
		if (event.key !== '/' || event.target === byId('search'))
			return;
		event.preventDefault();
		byId('search').focus();
	});
}

byId('scope').textContent = `Causal profile \u00b7 ${report.experiments} experiments in ` +
	`${report.runs} run${report.runs === 1 ? '' : 's'}`;
byId('ranking').append(...report.answers.map(answer =>
	element('option', {}, `${plain(answer.point)}: ${MEASURES[answer.measure]}`)));
byId('switch').hidden = !report.answers.length;
listen();
showRanking();
showNotes();
