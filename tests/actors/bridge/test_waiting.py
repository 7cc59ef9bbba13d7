import asyncio

from inkreel.actors.bridge.waiting import Watches


def test_polls_of_one_task_share_a_watch_until_it_settles(host, tmp_path):
    async def poll():
        watches, task = Watches(), host.client.submit("gate", str(tmp_path / "gate")).id
        first = watches.ending(host.client.parts, task)
        assert watches.ending(host.client.parts, task) is first and not first.is_set()
        (tmp_path / "gate").touch()
        await first.wait()
        assert watches.ending(host.client.parts, task) is not first

    asyncio.run(poll())
