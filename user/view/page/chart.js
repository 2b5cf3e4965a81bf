// SPDX-License-Identifier: GPL-2.0
// The drawings. Text enters the page only through append(), and so never as markup.
'use strict';

const SVG_TAGS = new Set(['svg', 'g', 'line', 'rect', 'circle', 'polygon', 'polyline', 'text']);
const PLOT = { width: 480, height: 290, left: 60, right: 20, top: 12, bottom: 44 };

function element(tag, attributes, ...children) {
	const node = SVG_TAGS.has(tag) ?
		document.createElementNS('http://www.w3.org/2000/svg', tag) :
		document.createElement(tag);

	for (const [name, value] of Object.entries(attributes))
		node.setAttribute(name, value);
	node.append(...children);
	return node;
}

function percent(fraction, digits = 1) {
	return `${(Math.round(fraction * 1000) / 10 + 0).toFixed(digits)}%`;
}

function signed(fraction) {
	return (fraction > -0.0005 ? '+' : '') + percent(fraction);
}

function bar(share, kind) {
	return element('svg', { viewBox: '0 0 112 8', 'aria-hidden': true },
		element('rect', { class: 'track', width: 112, height: 8, rx: 2 }),
		element('rect', {
			class: `bar ${kind}`, width: 112 * Math.min(Math.abs(share), 1), height: 8, rx: 2,
		}));
}

// Wild experiments are left off the chart rather than let flatten it.
function gainRange(result) {
	const gains = result.observations.map(pair => pair[1]).sort((a, b) => a - b);
	const spare = Math.floor(gains.length / 20);
	const values = [0, 0.1, result.gain_low, result.gain_high, ...result.curve.map(point => point.gain),
		...gains.slice(spare, gains.length - spare)];
	const low = Math.max(Math.min(...values), -1), high = Math.min(Math.max(...values), 1);
	const step = [0.02, 0.05, 0.1, 0.2, 0.25].find(size => (high - low) / size <= 6) || 0.5;

	return { low: Math.floor(low / step + 0.1) * step, high: Math.ceil(high / step) * step, step };
}

function axes(range, x, y, title) {
	const group = element('g', {}), middle = (y(range.low) + y(range.high)) / 2;

	for (let gain = range.low; gain < range.high + 1e-9; gain += range.step)
		group.append(
			element('line', {
				class: Math.abs(gain) < 1e-9 ? 'zero' : 'grid',
				x1: x(0), x2: x(1), y1: y(gain), y2: y(gain),
			}),
			element('text', { x: x(0) - 8, y: y(gain) + 4, 'text-anchor': 'end' },
				percent(gain, 0)));
	for (let speedup = 0; speedup <= 1; speedup += 0.25)
		group.append(element('text',
			{ x: x(speedup), y: y(range.low) + 18, 'text-anchor': 'middle' },
			percent(speedup, 0)));
	group.append(
		element('text', { x: x(0.5), y: PLOT.height - 6, 'text-anchor': 'middle' },
			'Speedup of this code'),
		element('text', { transform: `translate(10 ${middle}) rotate(-90)`, 'text-anchor': 'middle' },
			title));
	return group;
}

function chart(result, kind) {
	const range = gainRange(result), span = range.high - range.low;
	const x = speedup => PLOT.left + speedup * (PLOT.width - PLOT.left - PLOT.right);
	const y = gain => PLOT.top + (PLOT.height - PLOT.top - PLOT.bottom) *
		Math.min(Math.max((range.high - gain) / span, 0), 1);
	const fits = gain => gain >= range.low && gain <= range.high;
	const trace = key => result.curve.map(point => `${x(point.speedup)},${y(point[key])}`);
	const reach = Math.min(1, range.high / shareOf(result));
	const svg = element('svg', {
		class: `chart ${kind}`, viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: 'img',
		'aria-label': `Gain against speedup: ${signed(result.gain)} at 50%`,
	},
		axes(range, x, y, result.measure === 'throughput' ? 'Program gain' : 'Fall in latency'),
		element('polygon',
			{ class: 'band', points: [...trace('gain_low'), ...trace('gain_high').reverse()].join(' ') }),
		element('polyline', { class: 'fit', points: trace('gain').join(' ') }));

	if (shareOf(result) !== null)
		svg.append(element('line', {
			class: 'ordinary', x1: x(0), y1: y(0), x2: x(reach), y2: y(reach * shareOf(result)),
		}));
	for (const [speedup, gain] of result.observations.filter(pair => fits(pair[1])))
		svg.append(element('circle', { class: 'experiment', cx: x(speedup), cy: y(gain), r: 2.5 }));
	for (const point of result.curve.filter(one => one.speedup && fits(one.gain)))
		svg.append(
			element('line', {
				class: 'whisker', x1: x(point.speedup), x2: x(point.speedup),
				y1: y(point.gain_low), y2: y(point.gain_high),
			}),
			element('circle', { class: 'mean', cx: x(point.speedup), cy: y(point.gain), r: 3 }));
	return svg;
}
